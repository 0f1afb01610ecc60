// What the person may do to things that have an owner. The gateway has the last word.

import { may, me } from "./me.js";

/** To cancel, steer, change or delete. @param {string | null} owner Null for their own. */
export const mayControl = (owner) => may(isMine(owner) ? "ask" : "admin");

/** @param {Approvers | null | undefined} approvers @param {string | null} owner */
export function mayDecide(approvers, owner) {
  const { groups = [], not_requester = false } = approvers ?? {};
  const inGroup = !groups.length || groups.some((group) => me.value?.groups.includes(group));
  return may("approve") && inGroup && !(not_requester && isMine(owner));
}

/** @param {string | null} owner */
export const isMine = (owner) => owner === null || owner === me.value?.owner;
