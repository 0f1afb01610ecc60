import { computed } from "/static/vendor/preact.js";
import { isWithinLimit } from "../model/limits.js";
import { sharedByTabs } from "../stored.js";

const saved = sharedByTabs("settings", /** @type {Record<string, AgentConfig>} */ ({}));
const owner = sharedByTabs("settingsOwner", "");
const setAside = sharedByTabs(
  "othersSettings",
  /** @type {Record<string, typeof saved.value>} */ ({}),
);

/**
 * What the user has changed, and nothing else, in the shape of a request's `agent_configs`.
 * A value past its limit stays in the form and out of this, or every question would be refused.
 */
export const settings = computed(() => only(saved.value, isWithinLimit));

/** @param {Record<string, AgentConfig>} configs @param {(field: string, value: unknown) => boolean} keeps @returns {Record<string, AgentConfig>} */
function only(configs, keeps) {
  const kept = Object.entries(configs).flatMap(([name, config]) => {
    const fields = Object.entries(config).filter(([field, value]) => keeps(field, value));
    return fields.length ? [[name, Object.fromEntries(fields)]] : [];
  });
  return Object.fromEntries(kept);
}

/** Each person who uses this browser has their own. @param {string} next */
export function handSettingsTo(next) {
  if (owner.value && owner.value !== next) {
    const kept = new Map(Object.entries(setAside.value)).set(owner.value, saved.value);
    saved.value = kept.get(next) ?? {};
    kept.delete(next);
    setAside.value = Object.fromEntries(kept);
  }
  owner.value = next;
}

/** @param {string} name @returns {AgentConfig} */
export const configOf = (name) => saved.value[name.toLowerCase()] ?? {};

/** Fields that are empty or false go back to the server's own. @param {string} name @param {AgentConfig} config */
export function configure(name, config) {
  const configs = { ...saved.value, [name.toLowerCase()]: config };
  saved.value = only(configs, (_, value) => value === 0 || Boolean(value && String(value).trim()));
}
