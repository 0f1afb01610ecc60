import { stored } from "../stored.js";

/** What the user has changed, and nothing else, in the shape of a request's `agent_configs`. */
export const settings = stored(
  "localStorage",
  "settings",
  /** @type {Record<string, AgentConfig>} */ ({}),
);

const owner = stored("localStorage", "settingsOwner", "");
const setAside = stored(
  "localStorage",
  "othersSettings",
  /** @type {Record<string, typeof settings.value>} */ ({}),
);

/** Each person who uses this browser has their own. @param {string} next */
export function handSettingsTo(next) {
  if (owner.value && owner.value !== next) {
    const kept = new Map(Object.entries(setAside.value)).set(owner.value, settings.value);
    settings.value = kept.get(next) ?? {};
    kept.delete(next);
    setAside.value = Object.fromEntries(kept);
  }
  owner.value = next;
}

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
