import { signal } from "/static/vendor/preact.js";

let leaving = false;
/** What another tab wrote is not written back, or it could undo that tab's next keystroke. */
let following = false;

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
  const state = signal(read(storage, key, initial));
  state.subscribe((value) => {
    if (leaving || following) return;
    try {
      if (value === initial) window[storage].removeItem(key);
      else window[storage].setItem(key, JSON.stringify(value));
    } catch {}
  });
  return state;
}

/** A stored signal that has one value in all tabs. @template T @param {string} name @param {T} initial */
export function sharedByTabs(name, initial) {
  const state = stored("localStorage", name, initial);
  function follow() {
    following = true;
    state.value = read("localStorage", storageKey(name), initial);
    following = false;
  }
  addEventListener("storage", ({ key }) => key === storageKey(name) && follow());
  // A page that Back brings out of the browser's cache has heard nothing meanwhile.
  addEventListener("pageshow", ({ persisted }) => persisted && follow());
  return state;
}

/** @template T @param {"localStorage" | "sessionStorage"} storage @param {string} key @param {T} initial @returns {T} */
function read(storage, key, initial) {
  try {
    return JSON.parse(window[storage].getItem(key) ?? "null") ?? initial;
  } catch {
    return initial;
  }
}

/** Drop this tab's drafts, and load the page again so that nothing stays in memory. */
export function startAfresh() {
  leaving = true;
  try {
    sessionStorage.clear();
  } catch {}
  location.reload();
}
