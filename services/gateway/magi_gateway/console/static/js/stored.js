import { signal } from "/static/vendor/preact.js";

/**
 * A signal that outlives a reload. The `v1` in its key is the version of the stored format.
 * Where storage is blocked or full, the value lasts as long as the page.
 * @template T
 * @param {"localStorage" | "sessionStorage"} storage
 * @param {string} name
 * @param {T} initial
 */
export function stored(storage, name, initial) {
  const key = `magi.v1.${name}`;
  const state = signal(initial);
  try {
    state.value = JSON.parse(window[storage].getItem(key) ?? "null") ?? initial;
  } catch {}
  state.subscribe((value) => {
    try {
      if (value === initial) window[storage].removeItem(key);
      else window[storage].setItem(key, JSON.stringify(value));
    } catch {}
  });
  return state;
}
