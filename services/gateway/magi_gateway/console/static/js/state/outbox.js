// Requests that the gateway has not taken yet. They are stored, so that a reload loses none.

import { stored } from "../stored.js";

/** By case id, oldest first. */
export const outbox = stored(
  "sessionStorage",
  "outbox",
  /** @type {Record<string, CaseRequest>} */ ({}),
);

/** @param {CaseRequest} request */
export function enqueue(request) {
  outbox.value = { ...outbox.value, [request.case_id]: request };
}

/** @param {string} id */
export function dequeue(id) {
  const { [id]: _, ...others } = outbox.value;
  outbox.value = others;
}
