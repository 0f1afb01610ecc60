// What waits for a person, and their answers.

import { casePath } from "./cases.js";
import { call, get, orNull, post, query, segment } from "./http.js";

// A proxy may refuse a longer address.
const IDS_AT_ONCE = 50;

/** @type {(filters: Query) => Promise<WaitingPage>} */
export const listWaiting = (filters) => get(`/waiting${query(filters)}`);

/** In the order of the ids. @param {string[]} ids @returns {Promise<Standing[]>} */
export async function getStandings(ids) {
  if (!ids.length) return [];
  const { standings } = await get(`/waiting/standings${query({ id: ids.slice(0, IDS_AT_ONCE) })}`);
  return [...standings, ...(await getStandings(ids.slice(IDS_AT_ONCE)))];
}

/** @param {string} id @param {boolean} approved @param {string} reason */
export const approve = (id, approved, reason) =>
  post(`/approvals/${segment(id)}`, { approved, reason: reason || null });

/** @param {string} id @param {string} output */
export const answer = (id, output) => post(`/inputs/${segment(id)}`, { output });

/** @param {string} id @param {Side} side @param {string} reason */
export const rule = (id, side, reason) => post(`${casePath(id)}/ruling`, { ...side, reason });

/** @param {string} id @param {Side} side @param {string} reason */
export const overrule = (id, side, reason) =>
  post(`${casePath(id)}/overruling`, { ...side, reason });

/** @param {string} id @param {boolean} right @param {string} note */
export const markRuling = (id, right, note) =>
  post(`${casePath(id)}/label`, { right, note: note || null });

/** @type {(id: string) => Promise<Label | null>} */
export const getLabel = (id) => orNull(get(`${casePath(id)}/label`));

/** @type {(id: string, side: Side, note: string) => Promise<Label>} */
export const label = (id, side, note) =>
  post(`${casePath(id)}/label`, { ...side, note: note || null });

/** @param {string} id */
export const unlabel = (id) => call("DELETE", `${casePath(id)}/label`);
