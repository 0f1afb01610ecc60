// The waiting list by keyboard. No letter decides anything: it goes to the button that does.

import { useEffect } from "/static/vendor/preact.js";
import { sortAgain } from "../state/waiting.js";

const FIELDS = "textarea, select, input:not([type=checkbox])";

/** @param {string} selector @param {ParentNode | null} [within] @returns {HTMLElement | null} */
const find = (selector, within = document) => within?.querySelector(selector) ?? null;

/** @returns {HTMLElement[]} */
export const allCards = () => [
  .../** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll(".waiting-list .waiting")),
];

/** @param {string} id */
export const cardOf = (id) => allCards().findLast((card) => card.dataset.id === id);

export const focusedCard = () => allCards().find((card) => card.contains(document.activeElement));

/** @param {HTMLElement | undefined} card */
export function focusCard(card) {
  card?.focus({ preventScroll: true });
  card?.scrollIntoView({ block: "nearest" });
}

/** @param {number} by */
function step(by) {
  const [cards, current] = [allCards(), focusedCard()];
  const inView = cards.find((card) => card.getBoundingClientRect().top > 0);
  focusCard(current ? cards[cards.indexOf(current) + by] : inView);
}

/** @param {string} selector */
const inCard = (selector) => find(selector, focusedCard() ?? null);

/** @type {Record<string, () => unknown>} */
const KEYS = {
  j: () => step(1),
  k: () => step(-1),
  a: () => inCard(".answering .row > button:nth-of-type(1)")?.focus(),
  d: () => inCard(".answering .row > button:nth-of-type(2)")?.focus(),
  r: () => inCard(".answering :is(textarea, select)")?.focus(),
  o: () => inCard("header a")?.click(),
  x: () => inCard("header [type=checkbox]")?.click(),
  b: () => find(".bulk input")?.focus(),
  s: sortAgain,
  n: () => find("a[rel=next]")?.click(),
  p: () => find("a[rel=prev]")?.click(),
  "/": () => find(".waiting-list [name=q]")?.focus(),
};

/** @param {KeyboardEvent} event */
function pressed(event) {
  const { key, ctrlKey, metaKey, altKey, isComposing } = event;
  if (ctrlKey || metaKey || altKey || isComposing || find("dialog[open]")) return;
  if (document.activeElement?.matches(FIELDS)) {
    if (key === "Escape") step(0);
  } else if (Object.hasOwn(KEYS, key)) {
    event.preventDefault();
    KEYS[key]?.();
  }
}

export function useListKeys() {
  useEffect(() => {
    addEventListener("keydown", pressed);
    return () => removeEventListener("keydown", pressed);
  }, []);
}
