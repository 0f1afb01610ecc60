// Who is using this page, what they may do, and keeping what is theirs from the next person.

import { computed, signal } from "/static/vendor/preact.js";
import { call, get } from "../api/http.js";
import { key, keyRefused, shutOut } from "../api/key.js";
import { startAfresh, storageKey, stored } from "../stored.js";
import { go } from "./route.js";
import { handSettingsTo } from "./settings.js";

const known = signal(/** @type {Me | null} */ (null));
/** Whose drafts this tab holds. They wait for that person if their session runs out. */
const author = stored("sessionStorage", "author", "");
/** Who last signed in, in any tab. */
const latest = stored("localStorage", "person", "");

/** Whether the last person signed out. The provider must then ask who the next one is. */
export const signedOut = stored("localStorage", "signedOut", false);

/** Why the gateway sent the browser back from the provider with no session. */
export const signInFailure = signal("");

/** Null until the gateway has said. No page is shown before that. */
export const me = computed(() => (shutOut.value ? null : known.value));

/** Whether their session ran out, or was revoked, while this page was open. */
export const sessionEnded = computed(() => shutOut.value && known.value?.via === "session");

/** @param {"ask" | "read-all" | "approve" | "admin"} scope */
export const may = (scope) => me.value?.scopes.includes(scope) ?? false;

/** Ask the gateway who this is. */
export async function identify() {
  /** @type {Me} */
  const answer = await get("/me");
  if (author.value && author.value !== answer.owner) return startAfresh();
  if (answer.via) handSettingsTo(answer.owner);
  if (JSON.stringify(answer) !== JSON.stringify(known.value)) known.value = answer;
  author.value = latest.value = answer.owner;
  signedOut.value = shutOut.value = false;
  signInFailure.value = "";
}

/** Take it out of the address, where a reload or a bookmark would repeat it. */
export function readSignInFailure() {
  signInFailure.value = new URLSearchParams(location.search).get("sign_in") ?? "";
  if (signInFailure.value) history.replaceState(null, "", location.pathname + location.hash);
}

/** @param {string} secret */
export function signInWith(secret) {
  keyRefused.value = false;
  key.value = secret;
  return identify();
}

/** @param {boolean} hasProvider Then there may be a session, even behind a key. */
export async function signOut(hasProvider) {
  if (hasProvider) await call("DELETE", "/me/session");
  key.value = "";
  signedOut.value = true;
  leave();
}

/** Tabs share a cookie and a key, so each must follow when another signs in or out. */
export function followOtherTabs() {
  addEventListener("storage", ({ key: changed, newValue }) => {
    if (changed === storageKey("signedOut") && newValue) leave();
    else if (["signedOut", "person"].map(storageKey).includes(changed ?? "")) location.reload();
  });
}

function leave() {
  shutOut.value = true;
  go("#/", "replaceState");
  startAfresh();
}
