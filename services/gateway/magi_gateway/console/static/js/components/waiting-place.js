// Coming Back to the waiting list finds the same cards, with the same one in the same place.

import { useLayoutEffect } from "/static/vendor/preact.js";
import { newId } from "../state/actions.js";
import { route } from "../state/route.js";
import { showList } from "../state/waiting.js";
import { allCards, cardOf, focusedCard } from "./waiting-keys.js";

/** It marks the entry in the browser's history that the cards belong to. */
let visit = "";
/** @type {{id: string, top: number} | null} */
let place = null;

export const isReturning = () => visit !== "" && history.state?.visit === visit;

/** @param {Record<string, string>} filters A new object whenever the address changes. */
export function useKeptPlace(filters) {
  useLayoutEffect(() => {
    if (isReturning()) goBackToPlace();
    else {
      visit = newId();
      history.replaceState({ visit }, "");
      showList(filters);
      scrollTo(0, 0);
    }
    // It hears of a new address before the cards are taken off the page.
    return route.subscribe(({ query }) => query === filters || notePlace());
  }, [filters]);
}

function notePlace() {
  const inView = allCards().find((card) => card.getBoundingClientRect().bottom > 0);
  const card = focusedCard() ?? inView;
  place = card ? { id: card.dataset.id ?? "", top: card.getBoundingClientRect().top } : null;
}

function goBackToPlace() {
  const card = place && cardOf(place.id);
  if (!(place && card)) return;
  card.focus({ preventScroll: true });
  scrollBy(0, card.getBoundingClientRect().top - place.top);
}
