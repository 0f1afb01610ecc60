import { signal } from "/static/vendor/preact.js";
import { stored } from "../stored.js";

/** The API key that the user signed in with, or "". */
export const key = stored("localStorage", "key", "");

/** Whether the gateway turned the last key away. */
export const keyRefused = signal(false);

export function dropRefusedKey() {
  keyRefused.value ||= key.value !== "";
  key.value = "";
}

export function signOut() {
  key.value = "";
  sessionStorage.clear();
  // Loading the page afresh leaves nothing of this user's cases in memory.
  location.replace("/");
}
