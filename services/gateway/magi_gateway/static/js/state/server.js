// What is known of the server: its kind, its agents, and whether it can be reached.

import { computed, effect, signal } from "/static/vendor/preact.js";
import { Feed } from "../api/feed.js";
import { getAgents, getServer, problemOf } from "../api/http.js";
import { key, keyRequired } from "../api/key.js";
import { COUNCIL } from "../turn.js";

const POLL_MS = { ready: 30_000, unready: 2000 };

export const feed = new Feed();
export const server = signal(/** @type {Server | null} */ (null));
export const serverProblem = signal(/** @type {Problem | null} */ (null));
export const agents = signal(/** @type {Agent[]} */ ([]));

export const personas = computed(() =>
  COUNCIL.flatMap(({ agent }) => agents.value.filter(({ name }) => name === agent)),
);
export const isDemo = computed(() => server.value?.demo ?? false);
export const admitted = computed(
  () => server.value !== null && (!keyRequired.value || key.value !== ""),
);

export async function loadServer() {
  serverProblem.value = null;
  try {
    const answer = await getServer();
    keyRequired.value = answer.keys_required;
    server.value = answer;
  } catch (error) {
    serverProblem.value = problemOf(error);
  }
}

/** Keep the feed open and the agents current for as long as the user is admitted. */
export function connect() {
  loadServer();
  effect(() => {
    if (!admitted.value) return;
    feed.connect();
    return () => feed.close();
  });
  effect(() => {
    if (admitted.value && !feed.lost.value) return pollAgents();
  });
}

function pollAgents() {
  let wanted = true;
  (async () => {
    while (wanted) {
      agents.value = await getAgents().catch(() => agents.value);
      const ready = agents.value.length && agents.value.every(({ state }) => state === "ready");
      await new Promise((wake) => setTimeout(wake, ready ? POLL_MS.ready : POLL_MS.unready));
    }
  })();
  return () => {
    wanted = false;
  };
}
