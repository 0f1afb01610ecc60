// The conversation on screen: loading it, and keeping its turns current.

import { computed, signal } from "/static/vendor/preact.js";
import { getCase, getConversation, getConversationOf } from "../api/cases.js";
import { problemOf } from "../api/http.js";
import { fromResult, newTurn, reduce, rulingIn } from "../model/turn.js";
import { dequeue, outbox } from "./outbox.js";
import { isMine } from "./permissions.js";
import { socket, isDemo } from "./server.js";

// Older turns are drawn from their results, and their events are read once they near the screen.
const RECENT_TURNS = 5;
// A replayed case arrives as a burst of events, which is drawn once.
const BATCH_MS = 30;
const RETRY_MS = 2000;

export const turns = signal(/** @type {Turn[]} */ ([]));
export const loadProblem = signal(/** @type {Problem | null} */ (null));
/** Whose it is, if that is known. What is asked here is the user's own. */
export const owner = signal(/** @type {string | null} */ (null));
/** Whether the case on screen is in no conversation of the user's, as after a clearing. */
export const alone = signal(false);
/** The turns that a follow-up can be about. */
export const rulings = computed(() => (alone.value ? [] : turns.value.filter(rulingIn)));

let visit = 0;
/** @type {CaseEvent[]} */
let arrived = [];

/** Empty the screen. The cases themselves go on. */
export function leave() {
  visit += 1;
  for (const turn of turns.value) socket.unfollow(turn.id);
  arrived = [];
  turns.value = [];
  loadProblem.value = null;
  alone.value = false;
  owner.value = null;
}

/** Show a case among the other turns of its conversation. @param {string} id */
export async function load(id) {
  leave();
  const mine = visit;
  try {
    const result = await getCase(id);
    const whole = isDemo.value ? { owner: null, turns: [result] } : await getConversationOf(id);
    if (mine !== visit) return;
    owner.value = whole.owner;
    show(result, whole.turns);
  } catch (error) {
    if (mine === visit) loadProblem.value = problemOf(error);
  }
}

/** @param {Result} linked @param {Result[]} conversation */
function show(linked, conversation) {
  const belongs = conversation.some((result) => result.case_id === linked.case_id);
  const cleared = !belongs && linked.status !== "running";
  alone.value = cleared || !isMine(owner.value);
  const results = belongs ? conversation : [...(cleared ? [] : conversation), linked];
  draw(results, linked.case_id);
  if (!alone.value) addUnsent(linked.conversation_id);
}

/** Show a question that the gateway does not have, after the turns that it does. @param {CaseRequest} request */
export async function loadAround({ case_id: id, conversation_id: conversationId }) {
  const mine = visit;
  addUnsent(conversationId);
  const whole = await getConversation(conversationId).catch(() => null);
  if (whole && mine === visit) draw(whole.turns, id);
}

/** They go above any turns that are on screen. @param {Result[]} results @param {string} linkedId */
function draw(results, linkedId) {
  // A replay starts from the question alone, so as not to give its ending away.
  const drawn = results.map((result) =>
    isDemo.value ? newTurn(result, result.timestamp) : fromResult(result),
  );
  const ids = new Set(drawn.map(({ id }) => id));
  turns.value = [...drawn, ...turns.value.filter(({ id }) => !ids.has(id))];
  drawn.forEach(({ id, mode, status }, index) => {
    // It arrived, and only the answer was lost.
    if (outbox.value[id]) dequeue(id);
    const recent = index >= results.length - RECENT_TURNS;
    // A task's result does not name its agent.
    const needsEvents = status !== "completed" || mode === "task";
    if (recent || id === linkedId || needsEvents) watch(id);
  });
}

/** @param {string} conversationId */
function addUnsent(conversationId) {
  const error = { code: "unsent", message: "" };
  const unsent = Object.values(outbox.value)
    .filter((request) => request.conversation_id === conversationId && !isShown(request.case_id))
    .map((request) => ({ ...newTurn(request, ""), status: "unsent", request, error }));
  turns.value = [...turns.value, ...unsent];
}

/** Read a turn's events, past and future. @param {string} id */
export function watch(id) {
  socket.follow(id, {
    onEvent(event) {
      if (arrived.push(event) === 1) setTimeout(applyArrived, BATCH_MS);
      if (event.type === "waiting" && !event.seat) readProposal(id);
    },
    onRefusal: (error) => change(id, { error }),
  });
}

/** No event carries the ruling that waits for a person, or why it does. @param {string} id */
async function readProposal(id) {
  const result = await getCase(id).catch(() => null);
  if (!result && isShown(id)) setTimeout(readProposal, RETRY_MS, id);
  if (!result?.proposed) return;
  change(id, {
    proposed: result.proposed,
    notice: result.notice,
    expires: result.waiting?.expires,
  });
}

function applyArrived() {
  const events = arrived.splice(0);
  turns.value = turns.value.map((turn) =>
    events.filter((event) => event.case_id === turn.id).reduce(reduce, turn),
  );
}

/** @param {string} id */
export const isShown = (id) => turns.value.some((turn) => turn.id === id);

/** @param {string} id @param {Partial<Turn>} changes */
export function change(id, changes) {
  turns.value = turns.value.map((turn) => (turn.id === id ? { ...turn, ...changes } : turn));
}

/** @param {string} id */
export function remove(id) {
  socket.unfollow(id);
  turns.value = turns.value.filter((turn) => turn.id !== id);
}
