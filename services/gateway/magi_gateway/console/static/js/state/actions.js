// What a user can do to cases and conversations.

import * as api from "../api/cases.js";
import { problemOf } from "../api/http.js";
import { retryHanded } from "../api/inbox.js";
import { again, chosen, takesSettings } from "../model/request.js";
import { isOpen, isStored, newTurn } from "../model/turn.js";
import {
  alone,
  change,
  isShown,
  leave,
  load,
  loadAround,
  remove,
  turns,
  watch,
} from "./conversation.js";
import { compose, optionsShown, refused, takeBack } from "./draft.js";
import { fail } from "./notices.js";
import { dequeue, enqueue, outbox } from "./outbox.js";
import { caseLink, go, recordLink, route } from "./route.js";
import { councils } from "./server.js";
import { settings } from "./settings.js";
import { deliver, heldFor, hold, letGo, lostFrom } from "./supplies.js";

/** The case that the page was loaded at. If it is unsent, a reload may have cut its sending short. */
let reloadedAt = route.value.id;

/** `crypto.randomUUID` exists only on HTTPS and localhost. */
export const newId = () =>
  Array.from(crypto.getRandomValues(new Uint8Array(10)), (byte) =>
    byte.toString(16).padStart(2, "0"),
  ).join("");

/** Put a case on screen, unless it is there. @param {string} id */
export async function open(id) {
  if (isShown(id)) return;
  const request = outbox.value[id];
  if (!request) return load(id);
  leave();
  const resends = id === reloadedAt;
  reloadedAt = "";
  if (!resends) return loadAround(request);
  const sent = await send(request);
  if (isShown(id)) await (sent ? load(id) : loadAround(request));
}

/** Make a question the next turn of the conversation on screen, or the first of a new one. @param {Question} question @returns {CaseRequest} */
export function address(question) {
  const case_id = newId();
  const conversation_id = (!alone.value && turns.value[0]?.conversationId) || case_id;
  const agent_configs = takesSettings(question) ? settings.value : {};
  return { ...question, case_id, conversation_id, agent_configs };
}

/** @param {Question} question @param {File[]} [files] For a task to start with. */
export function ask(question, files = []) {
  const request = address({ ...question, paused: question.paused || files.length > 0 });
  hold(request.case_id, files);
  goTo(request);
  send(request);
}

/** Show a case that was asked some other way. @param {CaseRequest} request */
export function adopt(request) {
  goTo(request);
  watch(request.case_id);
}

/** @param {CaseRequest} request */
function goTo(request) {
  const goesOn = !alone.value && turns.value[0]?.conversationId === request.conversation_id;
  if (!goesOn) leave();
  place(request);
  go(caseLink(request.case_id), goesOn ? "replaceState" : "pushState");
}

/** @param {CaseRequest} request */
function place(request) {
  if (isShown(request.case_id)) return;
  const seats = councils.value.find(({ name }) => name === request.council)?.seats;
  turns.value = [...turns.value, newTurn(request, new Date().toISOString(), seats)];
}

/** @param {CaseRequest} request */
async function send(request) {
  const id = request.case_id;
  enqueue(request);
  place(request);
  change(id, { status: "sending", request, error: null });
  try {
    await api.openCase(request);
  } catch (error) {
    change(id, { status: "unsent", error: problemOf(error) });
    return false;
  }
  dequeue(id);
  change(id, { status: "running" });
  if (isShown(id)) watch(id);
  await supply(id).catch(fail);
  return true;
}

/** A task that lacks one of its files stays paused, so that the user can add it. @param {string} id */
async function supply(id) {
  if (!heldFor(id).length) return;
  await deliver(id, heldFor(id));
  if (!lostFrom(id).length) await api.pauseOrResume(id, "resume");
}

/** @param {Turn} turn */
export async function retry(turn) {
  const { id, request } = turn;
  const unsent = outbox.value[id];
  // The first try may have arrived unanswered. Under the same id it cannot run twice.
  if (unsent && ["unreachable", "unsent"].includes(turn.error?.code ?? "")) return send(unsent);
  if (!request) return;
  // What came from the inbox is on the waiting list again, and asking anew would do it twice.
  const handed = !unsent && ["auto", "task"].includes(request.mode) && (await retryHanded(id));
  if (handed) return go(nextCase(handed, id));
  let files = heldFor(id);
  if (unsent) forget(id);
  else if (request.mode === "task") {
    files = await api.getSupplied(id);
    // The user may have gone to another conversation meanwhile.
    if (!isShown(id)) await load(id);
  }
  ask(again(request), files);
}

/** With no case to take the place of that one, its own page asks where it should go. @param {Handed} item @param {string} caseId */
const nextCase = ({ id, kind, handed_as: next }, caseId) =>
  next && next !== caseId ? caseLink(next) : recordLink(`${kind}s`, id);

/** Take an unsent question back into the box. @param {Turn} turn */
export function edit({ id, request }) {
  if (request) takeBack(request, heldFor(id));
  refused.value = lostFrom(id);
  discard(id);
}

/** Give up an unsent question. @param {string} id */
export function discard(id) {
  forget(id);
  showLast();
}

/** Draft a new task that goes on from this one's last step. @param {Turn} turn */
export function branch({ id, request, seats }) {
  const options = { ...chosen("task", request ?? {}), agent: seats[0]?.agent, snapshot: id };
  optionsShown.value = true;
  compose({ mode: "task", options });
}

/** @param {string} id */
function forget(id) {
  dequeue(id);
  letGo(id);
  remove(id);
}

function showLast() {
  const last = turns.value.at(-1);
  go(last ? caseLink(last.id) : "#/", "replaceState");
}

export async function stop() {
  const running = turns.value.filter((turn) => isOpen(turn) && isStored(turn));
  // Last first, or a waiting turn would start as the one before it stops.
  for (const { id } of running.reverse()) {
    await api.cancelCase(id).catch((error) => {
      // A conflict means that the case closed by itself, and the socket will tell how.
      if (problemOf(error).code !== "conflict") throw error;
    });
  }
}

/** @param {string} conversationId */
export async function clear(conversationId) {
  await api.clearConversation(conversationId);
  leave();
  go("#/", "replaceState");
}

/** @param {string} id */
export async function erase(id) {
  await api.deleteCase(id);
  remove(id);
  showLast();
}
