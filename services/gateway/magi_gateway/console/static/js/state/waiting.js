// The waiting list on screen. It is put in order only when the person asks, so that no card moves.

import { computed, signal } from "/static/vendor/preact.js";
import { getCase } from "../api/cases.js";
import { getStandings, listWaiting } from "../api/decisions.js";
import { problemOf } from "../api/http.js";
import { getRecord } from "../api/inbox.js";
import { kindOf } from "../model/records.js";
import { arrivals, inDoubt, isWaiting, keyOf, withStandings } from "../model/waiting.js";
import { oneAtATime } from "./polling.js";
import { route } from "./route.js";

const MOST_CARDS = 100;
const VOTED = ["split", "calibration", "audit"];

export const waitingCount = signal(0);
export const cards = signal(/** @type {Card[]} */ ([]));
/** What the gateway last said, in its order. Null until it has. */
export const latest = signal(/** @type {WaitingPage | null} */ (null));
export const problem = signal(/** @type {Problem | null} */ (null));
/** The keys of the audits that are ticked. */
export const ticked = signal(/** @type {string[]} */ ([]));

/** Whether the cards differ from what a fresh list would show. */
export const isStale = computed(() => {
  const fresh = latest.value?.items.map(keyOf) ?? [];
  return String(cards.value.map((card) => isWaiting(card) && card.key)) !== String(fresh);
});

/** @type {Record<string, string> | null} */
let wanted = null;

/** Start afresh. @param {Record<string, string>} filters */
export function showList(filters) {
  wanted = { ...filters };
  cards.value = [];
  ticked.value = [];
  latest.value = problem.value = null;
  return refreshWaiting();
}

export const sortAgain = () => showList(wanted ?? {});

/** @param {string} key */
export function toggle(key) {
  const others = ticked.value.filter((each) => each !== key);
  ticked.value = others.length < ticked.value.length ? others : [...others, key];
}

/** Away from the inbox, only the count. */
export const refreshWaiting = oneAtATime(async () => {
  const filters = route.value.page === "inbox" && wanted;
  try {
    const page = await listWaiting(filters || { limit: "0" });
    waitingCount.value = page.unfiltered;
    if (filters === wanted && filters) await takeIn(page, filters);
  } catch (error) {
    if (filters === wanted) problem.value = problemOf(error);
  }
});

/** @param {WaitingPage} page @param {Record<string, string>} filters */
async function takeIn(page, filters) {
  const standings = await getStandings(inDoubt(cards.value, page.items));
  const shown = withStandings(cards.value, [...page.items, ...standings]);
  const room = Math.max(MOST_CARDS - shown.length, 0);
  const arrived = await Promise.all(arrivals(shown, page.items).slice(0, room).map(cardFor));
  if (filters !== wanted) return;
  cards.value = [...shown, ...arrived];
  latest.value = page;
  problem.value = null;
}

/** All that it shows is read first, or it would grow and push those below it. @param {WaitingItem} item @returns {Promise<Card>} */
async function cardFor(item) {
  const card = { key: keyOf(item), item, standing: item };
  const about = item.kind === "todo" && /** @type {OwnersTodo} */ (item.record).about;
  // If this fails, the card is drawn from the item alone.
  const nothing = () => undefined;
  if (about) return { ...card, subject: await getRecord(kindOf(about), about).catch(nothing) };
  if (!VOTED.includes(item.kind)) return card;
  return { ...card, result: await getCase(item.case_id).catch(nothing) };
}
