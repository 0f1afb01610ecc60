import { signal } from "/static/vendor/preact.js";
import { stored } from "../stored.js";

/** The API key that the user signed in with, or "". A session is in a cookie, out of our sight. */
export const key = stored("localStorage", "key", "");

/** Whether the gateway wants a key or a session. It may begin to while this page is open. */
export const shutOut = signal(false);

/** Whether the gateway turned the last key away. */
export const keyRefused = signal(false);

export function turnedAway() {
  shutOut.value = true;
  keyRefused.value ||= key.value !== "";
  key.value = "";
}
