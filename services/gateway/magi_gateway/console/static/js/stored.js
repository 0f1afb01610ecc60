import { signal } from "/static/vendor/preact.js";

let leaving = false;

/** The `v1` is the version of the stored format. @param {string} name */
export const storageKey = (name) => `magi.v1.${name}`;

/**
 * A signal that outlives a reload.
 * Where storage is blocked or full, the value lasts as long as the page.
 * @template T
 * @param {"localStorage" | "sessionStorage"} storage
 * @param {string} name
 * @param {T} initial
 */
export function stored(storage, name, initial) {
  const key = storageKey(name);
  const state = signal(initial);
  try {
    state.value = JSON.parse(window[storage].getItem(key) ?? "null") ?? initial;
  } catch {}
  state.subscribe((value) => {
    if (leaving) return;
    try {
      if (value === initial) window[storage].removeItem(key);
      else window[storage].setItem(key, JSON.stringify(value));
    } catch {}
  });
  return state;
}

/** Drop this tab's drafts, and load the page again so that nothing stays in memory. */
export function startAfresh() {
  leaving = true;
  try {
    sessionStorage.clear();
  } catch {}
  location.reload();
}
