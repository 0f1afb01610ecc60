// Coming Back to a list finds as many pages of it as before, at the same place.
// That is kept in the entry of the browser's history, so it outlasts a reload too.

import { useLayoutEffect, useRef } from "/static/vendor/preact.js";

/** `link` is the row that was in use, and `top` is where it stood on the screen. @typedef {{rows: number, scroll: number, link?: string, top: number}} Place */

/** @returns {Place | undefined} */
export const keptPlace = () => history.state?.place;

const pageInAddress = () => location.hash.split("?")[0];

/** Gives the `ref` for the list. @param {boolean} drawn Whether its rows are on the page. */
export function usePlaceInList(drawn) {
  const element = useRef(/** @type {HTMLElement | null} */ (null));
  useLayoutEffect(() => {
    const list = element.current;
    if (!list) return;
    const place = keptPlace();
    if (place) goBackTo(place, list);
    const page = pageInAddress();
    const listening = new AbortController();
    /** By the time that a scroll ends, the entry may be another page's. @param {Event} event */
    const note = ({ target }) => page === pageInAddress() && notePlace(list, target);
    for (const type of ["click", "scrollend"]) {
      document.addEventListener(type, note, { signal: listening.signal });
    }
    return () => listening.abort();
  }, [drawn]);
  return element;
}

/** @param {HTMLElement} list @param {EventTarget | null} target */
function notePlace(list, target) {
  const used = target instanceof Element ? target : document.activeElement;
  const link = list.contains(used) ? used?.closest("a") : null;
  const top = link?.getBoundingClientRect().top ?? 0;
  const place = { rows: list.children.length, scroll: scrollY, link: link?.href, top };
  history.replaceState({ ...history.state, place }, "");
}

/** Newer rows may have come in above. @param {Place} place @param {HTMLElement} list */
function goBackTo(place, list) {
  const link = [...list.querySelectorAll("a")].find(({ href }) => href === place.link);
  link?.focus({ preventScroll: true });
  scrollTo(0, link ? scrollY + link.getBoundingClientRect().top - place.top : place.scroll);
}
