// Which agents are paused. No event of a case tells, so it is asked while work is on screen.

import { computed, effect, signal } from "/static/vendor/preact.js";
import { getPauses } from "../api/inbox.js";
import { isOpen } from "../model/turn.js";
import { turns } from "./conversation.js";
import { poll } from "./polling.js";
import { route } from "./route.js";
import { admitted, isDemo } from "./server.js";

const POLL_MS = 2000;

const paused = signal(/** @type {string[]} */ ([]));

/** @param {string | null} agent */
export const isPaused = (agent) => paused.value.some((name) => name === agent);

/** A vote or a reply that has begun is finished, but a task stops. @param {Seat} seat @param {Turn} turn */
export const isHeld = (seat, turn) =>
  isOpen(turn) && isPaused(seat.agent) && (turn.mode === "task" || !seat.working);

export function watchPauses() {
  const matters = computed(() => {
    const { page } = route.value;
    return page === "inbox" || (page === "cases" && turns.value.some(isOpen));
  });
  effect(() => {
    if (admitted.value && !isDemo.value && matters.value) return poll(read, () => POLL_MS);
  });
}

async function read() {
  const agents = await getPauses().catch(() => paused.value);
  if (String(agents) !== String(paused.value)) paused.value = agents;
}
