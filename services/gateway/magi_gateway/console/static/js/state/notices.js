// How the last action went.

import { signal } from "/static/vendor/preact.js";
import { problemOf } from "../api/http.js";

const SHOWN_MS = 4000;

/** It stays until it is dismissed. */
export const failure = signal(/** @type {Problem | null} */ (null));
export const success = signal("");

let timer = 0;

/** @param {unknown} error */
export function fail(error) {
  failure.value = problemOf(error);
}

/** For an action whose button goes away with it. @param {string} text */
export function succeed(text) {
  success.value = text;
  clearTimeout(timer);
  timer = setTimeout(() => (success.value = ""), SHOWN_MS);
}
