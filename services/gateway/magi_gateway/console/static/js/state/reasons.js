// What the person has typed on each card, which outlives leaving the page and a reload.

import { stored } from "../stored.js";

export const reasons = stored(
  "sessionStorage",
  "reasons",
  /** @type {Record<string, string>} */ ({}),
);

/** @param {string} id @param {string} text */
export function keepReason(id, text) {
  const { [id]: _, ...others } = reasons.value;
  reasons.value = text ? { ...others, [id]: text } : others;
}
