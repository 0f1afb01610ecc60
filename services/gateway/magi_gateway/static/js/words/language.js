// The user's language, and everything that is spelt by it.

import { computed } from "/static/vendor/preact.js";
import { stored } from "../stored.js";
import { en } from "./en.js";
import { ja } from "./ja.js";

export const language = stored(
  "localStorage",
  "language",
  navigator.language.startsWith("ja") ? "ja" : "en",
);

export const words = computed(() => (language.value === "ja" ? ja : en));

/**
 * The words for one of the server's keywords. One that is not known here is shown as it came.
 * @param {Record<string, string>} table
 * @param {string} keyword
 */
export const named = (table, keyword) =>
  (Object.hasOwn(table, keyword) && table[keyword]) || keyword;

/** The browser's own region, such as en-GB, where it agrees with the chosen language. */
const locale = () =>
  navigator.language.startsWith(language.value) ? navigator.language : language.value;

/** @param {string} timestamp */
export const when = (timestamp) =>
  new Date(timestamp).toLocaleString(locale(), { dateStyle: "medium", timeStyle: "short" });

/** @param {number} number */
export const count = (number) => number.toLocaleString(locale());

/** @param {number} usd */
export const dollars = (usd) =>
  usd.toLocaleString(locale(), {
    style: "currency",
    currency: "USD",
    ...(usd > 0 && usd < 0.1 && { maximumSignificantDigits: 2 }),
  });
