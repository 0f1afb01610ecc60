// What waits for a person, and their answers.

import { casePath } from "./cases.js";
import { call, get, orNull, post, segment } from "./http.js";

/** @param {string} id @param {boolean} approved @param {string} reason */
export const approve = (id, approved, reason) =>
  post(`/approvals/${segment(id)}`, { approved, reason: reason || null });

/** @param {string} id @param {string} output */
export const answer = (id, output) => post(`/inputs/${segment(id)}`, { output });

/** @param {string} id @param {Side} side @param {string} reason */
export const rule = (id, side, reason) => post(`${casePath(id)}/ruling`, { ...side, reason });

/** @type {(id: string) => Promise<Label | null>} */
export const getLabel = (id) => orNull(get(`${casePath(id)}/label`));

/** @type {(id: string, side: Side, note: string) => Promise<Label>} */
export const label = (id, side, note) =>
  post(`${casePath(id)}/label`, { ...side, note: note || null });

/** @param {string} id */
export const unlabel = (id) => call("DELETE", `${casePath(id)}/label`);
