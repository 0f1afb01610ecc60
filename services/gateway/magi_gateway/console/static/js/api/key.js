import { signal } from "/static/vendor/preact.js";
import { stored } from "../stored.js";

/** The API key that the user signed in with, or "". */
export const key = stored("localStorage", "key", "");

/** A server starts to require keys when its first one is made, perhaps while this page is open. */
export const keyRequired = signal(false);

/** Whether the gateway turned the last key away. */
export const keyRefused = signal(false);

export function dropRefusedKey() {
  keyRequired.value = true;
  keyRefused.value ||= key.value !== "";
  key.value = "";
}

export function signOut() {
  key.value = "";
  sessionStorage.clear();
  // Loading the page afresh leaves nothing of this user's cases in memory.
  location.replace("/");
}
