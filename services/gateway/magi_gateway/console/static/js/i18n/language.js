// The user's language, and everything that is spelt by it.

import { computed } from "/static/vendor/preact.js";
import { sharedByTabs } from "../stored.js";
import { en } from "./en.js";
import { ja } from "./ja.js";

export const language = sharedByTabs("language", navigator.language.startsWith("ja") ? "ja" : "en");

export const words = computed(() => (language.value === "ja" ? ja : en));

/**
 * The words for one of the server's keywords. One that is not known here is shown as it came.
 * @param {Record<string, string>} table
 * @param {string} keyword
 */
export const named = (table, keyword) =>
  (Object.hasOwn(table, keyword) && table[keyword]) || keyword;

/** A role or a description that comes with MAGI. One that an operator wrote is shown as it came. @param {string} text */
export const stock = (text) => words.value.stock.get(text.trim().replace(/\s+/g, " ")) ?? text;

/** Those that apply, in a row. A template would drop a space at a line's end. @param {(string | false | null | undefined)[]} parts */
export const sentences = (...parts) =>
  parts.filter(Boolean).join(language.value === "ja" ? "" : " ");

/** The browser's own region, such as en-GB, where it agrees with the chosen language. */
const locale = () =>
  navigator.language.startsWith(language.value) ? navigator.language : language.value;

/** @param {string} timestamp */
export const when = (timestamp) =>
  new Date(timestamp).toLocaleString(locale(), { dateStyle: "medium", timeStyle: "short" });

/** @param {number} number */
export const count = (number) => number.toLocaleString(locale());

/** With as many places as the server gives a score. @param {number} number */
export const decimal = (number) => number.toLocaleString(locale(), { maximumFractionDigits: 4 });

/** @param {number} number */
export const compact = (number) => number.toLocaleString(locale(), { notation: "compact" });

/** @param {number} usd */
export const dollars = (usd) =>
  usd.toLocaleString(locale(), {
    style: "currency",
    currency: "USD",
    ...(usd > 0 && usd < 0.1 && { maximumSignificantDigits: 2 }),
  });

/** @param {number} share From 0 to 1. @param {number} [maximumFractionDigits] */
export const percent = (share, maximumFractionDigits = 0) =>
  share.toLocaleString(locale(), { style: "percent", maximumFractionDigits });

/** @param {number} size */
export function bytes(size) {
  const [unit, scale] = size < 1e3 ? ["B", 1] : size < 1e6 ? ["kB", 1e3] : ["MB", 1e6];
  return `${(size / scale).toLocaleString(locale(), { maximumSignificantDigits: 3 })} ${unit}`;
}

/** @param {number} ms @returns {[Intl.RelativeTimeFormatUnit, number]} */
const unitFor = (ms) =>
  ms < 90e3 ? ["second", 1e3] : ms < 90 * 60e3 ? ["minute", 60e3] : ["hour", 3600e3];

/** @param {number} ms */
export function duration(ms) {
  const [unit, scale] = unitFor(ms);
  return (ms / scale).toLocaleString(locale(), { style: "unit", unit, maximumFractionDigits: 1 });
}

/** Such as "in 5 min". @param {string} timestamp */
export function fromNow(timestamp) {
  const ms = Math.max(Date.parse(timestamp) - Date.now(), 0);
  const [unit, scale] = unitFor(ms);
  return new Intl.RelativeTimeFormat(locale(), { style: "short" }).format(
    Math.round(ms / scale),
    unit,
  );
}

/** The time alone, if it was today. @param {string} timestamp */
export function clock(timestamp) {
  const moment = new Date(timestamp);
  if (moment.toDateString() !== new Date().toDateString()) return when(timestamp);
  return moment.toLocaleTimeString(locale());
}

/** @param {string} date As YYYY-MM-DD, which is in no time zone. @param {"numeric"} [year] */
export const day = (date, year) =>
  new Date(date).toLocaleDateString(locale(), {
    year,
    month: "short",
    day: "numeric",
    timeZone: "UTC",
  });
