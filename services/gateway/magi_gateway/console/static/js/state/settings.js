import { stored } from "../stored.js";

/** What the user has changed, and nothing else, in the shape of a request's `agent_configs`. */
export const settings = stored(
  "localStorage",
  "settings",
  /** @type {Record<string, AgentConfig>} */ ({}),
);

/** @param {string} name @returns {AgentConfig} */
export const configOf = (name) => settings.value[name.toLowerCase()] ?? {};

/** Fields that are empty, false or 0 go back to the server's own. @param {string} name @param {AgentConfig} config */
export function configure(name, config) {
  const { [name.toLowerCase()]: _, ...others } = settings.value;
  const changed = Object.entries(config).filter(([, value]) => value && String(value).trim());
  settings.value = changed.length
    ? { ...others, [name.toLowerCase()]: Object.fromEntries(changed) }
    : others;
}
