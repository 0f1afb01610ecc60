import { computed } from "/static/vendor/preact.js";
import { sharedByTabs } from "../stored.js";

export const MOST_THINKING = 64_000;

const saved = sharedByTabs("settings", /** @type {Record<string, AgentConfig>} */ ({}));
const owner = sharedByTabs("settingsOwner", "");
const setAside = sharedByTabs(
  "othersSettings",
  /** @type {Record<string, typeof saved.value>} */ ({}),
);

/** What the user has changed, and nothing else, in the shape of a request's `agent_configs`. */
export const settings = computed(() => changesIn(saved.value));

/** Empty and false are the server's own. It would refuse every question for a budget out of range. @param {unknown} value */
const isChange = (value) =>
  typeof value === "number"
    ? value >= 0 && value <= MOST_THINKING
    : Boolean(value && String(value).trim());

/** @param {Record<string, AgentConfig>} configs @returns {Record<string, AgentConfig>} */
function changesIn(configs) {
  const changed = Object.entries(configs).flatMap(([name, config]) => {
    const fields = Object.entries(config).filter(([, value]) => isChange(value));
    return fields.length ? [[name, Object.fromEntries(fields)]] : [];
  });
  return Object.fromEntries(changed);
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
export const configOf = (name) => settings.value[name.toLowerCase()] ?? {};

/** @param {string} name @param {AgentConfig} config */
export function configure(name, config) {
  saved.value = changesIn({ ...saved.value, [name.toLowerCase()]: config });
}
