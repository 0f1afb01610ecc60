// What a user can do to cases and conversations.

import * as api from "../api/cases.js";
import { problemOf } from "../api/http.js";
import { draftOf } from "../model/ballot.js";
import { again, chosen, takesSettings } from "../model/request.js";
import { stored } from "../stored.js";
import { isOpen, isStored, newTurn } from "../model/turn.js";
import { change, alone, isShown, leave, load, remove, turns, watch } from "./conversation.js";
import { compose, optionsShown, setBallot, supplies } from "./draft.js";
import { fail } from "./notices.js";
import { caseLink, go } from "./route.js";
import { councils } from "./server.js";
import { settings } from "./settings.js";

/** Requests that the gateway has not taken yet, by case id, so that a reload loses none. */
const outbox = stored("sessionStorage", "outbox", /** @type {Record<string, CaseRequest>} */ ({}));

/** The files that each unsent task is to start with. @type {Map<string, File[]>} */
const unsupplied = new Map();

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
  if ((await send(request)) && isShown(id)) await load(id);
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
  if (files.length) unsupplied.set(request.case_id, files);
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
  outbox.value = { ...outbox.value, [id]: request };
  place(request);
  change(id, { status: "sending", request, error: null });
  try {
    await api.openCase(request);
  } catch (error) {
    change(id, { status: "unsent", error: problemOf(error) });
    return false;
  }
  settle(id);
  change(id, { status: "running" });
  if (isShown(id)) watch(id);
  await supply(id).catch(fail);
  return true;
}

/** If this fails the task stays paused, and its files can be added by hand. @param {string} id */
async function supply(id) {
  const files = unsupplied.get(id);
  if (!files) return;
  unsupplied.delete(id);
  for (const file of files) await api.putFile(id, file);
  await api.pauseOrResume(id, "resume");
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
  const files = unsupplied.get(turn.id);
  if (request) discard(turn);
  if (turn.request) ask(again(turn.request), files);
}

/** Take an unsent question back into the box. @param {Turn} turn */
export function edit(turn) {
  supplies.value = unsupplied.get(turn.id) ?? [];
  discard(turn);
  showLast();
  const { question, mode, request } = turn;
  const attachments = (request?.attachments ?? []).map((id) => ({ id }));
  const options = chosen(mode, request ?? {});
  const given = request?.context ?? null;
  const context = given === null || typeof given === "string" ? given : JSON.stringify(given);
  setBallot(draftOf(request ?? {}));
  compose({ question, mode, context, attachments, options });
}

/** Draft a new task that goes on from this one's last step. @param {Turn} turn */
export function branch({ id, request, seats }) {
  const options = { ...chosen("task", request ?? {}), agent: seats[0]?.agent, snapshot: id };
  optionsShown.value = true;
  compose({ mode: "task", options });
}

/** @param {Turn} turn */
function discard(turn) {
  settle(turn.id);
  unsupplied.delete(turn.id);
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
