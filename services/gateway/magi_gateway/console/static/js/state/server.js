// What is known of the server: its kind, its agents and councils, and whether it can be reached.

import { computed, effect, signal } from "/static/vendor/preact.js";
import { getAgents, getCouncils, getServer, getVoice } from "../api/catalogue.js";
import { CaseSocket } from "../api/socket.js";
import { problemOf } from "../api/http.js";
import { COUNCIL } from "../model/turn.js";
import { followOtherTabs, identify, me, readSignInFailure } from "./me.js";
import { poll } from "./polling.js";

const POLL_MS = { ready: 30_000, unready: 2000 };

export const socket = new CaseSocket();
export const server = signal(/** @type {Server | null} */ (null));
export const serverProblem = signal(/** @type {Problem | null} */ (null));
export const agents = signal(/** @type {Agent[]} */ ([]));
export const voice = signal(/** @type {Voice | null} */ (null));
export const councils = signal(/** @type {Council[]} */ ([]));

export const personas = computed(() =>
  COUNCIL.flatMap(({ agent }) => agents.value.filter(({ name }) => name === agent)),
);
export const isDemo = computed(() => server.value?.demo ?? false);
export const admitted = computed(() => server.value !== null && me.value !== null);

export async function loadServer() {
  serverProblem.value = null;
  try {
    [server.value] = await Promise.all([getServer(), identify().catch(unlessShutOut)]);
  } catch (error) {
    serverProblem.value = problemOf(error);
  }
}

/** That is no failure: the sign-in page is shown. @param {unknown} error */
export function unlessShutOut(error) {
  if (problemOf(error).code !== "unauthorized") throw error;
}

/** Keep the socket open and the agents current for as long as the user is admitted. */
export function connect() {
  readSignInFailure();
  followOtherTabs();
  loadServer();
  effect(() => {
    if (!admitted.value) return;
    socket.connect();
    return () => socket.close();
  });
  effect(() => {
    if (admitted.value && !socket.lost.value) return poll(loadCatalogue, pause);
  });
}

export async function loadCatalogue() {
  [agents.value, councils.value, voice.value] = await Promise.all([
    getAgents().catch(() => agents.value),
    getCouncils().catch(() => councils.value),
    voice.value ?? getVoice().catch(() => null),
    // Their scopes may have changed, and a refused socket would not say that their session ended.
    identify().catch(() => null),
  ]);
}

function pause() {
  const ready = agents.value.length && agents.value.every(({ state }) => state === "ready");
  return ready ? POLL_MS.ready : POLL_MS.unready;
}
