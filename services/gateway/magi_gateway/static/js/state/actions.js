// What a user can do to cases and conversations.

import * as http from "../api/http.js";
import { stored } from "../stored.js";
import { isOpen, isStored, newTurn } from "../turn.js";
import { change, alone, isShown, leave, load, remove, turns, watch } from "./conversation.js";
import { compose } from "./draft.js";
import { caseLink, go } from "./route.js";
import { settings } from "./settings.js";

/** Requests that the gateway has not taken yet, by case id, so that a reload loses none. */
const outbox = stored("sessionStorage", "outbox", /** @type {Record<string, CaseRequest>} */ ({}));

/** `crypto.randomUUID` exists only on HTTPS and localhost. */
const newId = () =>
  Array.from(crypto.getRandomValues(new Uint8Array(10)), (byte) =>
    byte.toString(16).padStart(2, "0"),
  ).join("");

/** Put a case on screen, unless it is there. @param {string} id */
export async function open(id) {
  if (isShown(id)) return;
  const request = outbox.value[id];
  if (!request) return load(id);
  leave();
  if ((await send(request)) && isShown(id)) await load(id);
}

/** Ask in the conversation on screen, or start one. @param {Question} question */
export function ask(question) {
  if (alone.value) leave();
  const [first] = turns.value;
  const case_id = newId();
  const conversation_id = first?.conversationId ?? case_id;
  send({ ...question, case_id, conversation_id, agent_configs: settings.value });
  go(caseLink(case_id), first ? "replaceState" : "pushState");
}

/** @param {CaseRequest} request */
async function send(request) {
  const id = request.case_id;
  outbox.value = { ...outbox.value, [id]: request };
  if (!isShown(id)) turns.value = [...turns.value, newTurn(request, new Date().toISOString())];
  change(id, { status: "sending", request, error: null });
  try {
    await http.openCase(request);
  } catch (error) {
    change(id, { status: "unsent", error: http.problemOf(error) });
    return false;
  }
  settle(id);
  change(id, { status: "running" });
  if (isShown(id)) watch(id);
  return true;
}

/** @param {string} id */
function settle(id) {
  const { [id]: _, ...others } = outbox.value;
  outbox.value = others;
}

/** @param {Turn} turn */
export function retry(turn) {
  const request = outbox.value[turn.id];
  // The first try may have arrived unanswered. Under the same id it cannot run twice.
  if (request && turn.error?.code === "unreachable") return send(request);
  if (request) discard(turn);
  if (turn.request) ask(turn.request);
}

/** Take an unsent question back into the box. @param {Turn} turn */
export function edit(turn) {
  discard(turn);
  showLast();
  const { question, mode, request } = turn;
  compose({ question, mode, context: request?.context ?? null });
}

/** @param {Turn} turn */
function discard(turn) {
  settle(turn.id);
  remove(turn.id);
}

function showLast() {
  const last = turns.value.at(-1);
  go(last ? caseLink(last.id) : "#/", "replaceState");
}

export async function stop() {
  const running = turns.value.filter((turn) => isOpen(turn) && isStored(turn));
  // Last first, or a waiting turn would start as the one before it stops.
  for (const { id } of running.reverse()) {
    await http.cancelCase(id).catch((error) => {
      // A conflict means that the case closed by itself, and the feed will tell how.
      if (http.problemOf(error).code !== "conflict") throw error;
    });
  }
}

/** @param {string} conversationId */
export async function clear(conversationId) {
  await http.clearConversation(conversationId);
  leave();
  go("#/", "replaceState");
}

/** @param {string} id */
export async function erase(id) {
  await http.deleteCase(id);
  remove(id);
  showLast();
}
