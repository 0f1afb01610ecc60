// The inbox, its records, and the agents that work on them.

import { call, get, orNull, post, query, segment } from "./http.js";

/** @param {string} kind In the plural. @param {string} id */
const recordPath = (kind, id) => `/records/${segment(kind)}/${segment(id)}`;

/** @param {string} path @param {string} name @param {Record<string, string>} fields */
async function page(path, name, fields) {
  const answer = await get(path + query(fields));
  return { items: answer[name], next_cursor: answer.next_cursor };
}

/** @type {() => Promise<Intent[]>} */
export const getIntents = async () => (await get("/intents")).intents;

/** The same id and content gives the same input. @type {(input: {id: string, content: string}) => Promise<Input>} */
export const sendInput = (input) => post("/intake/input", input);

/** @param {string} id @param {"confirm" | "correct" | "discard" | "reroute"} action @param {string} [intent] */
export const confirmInput = (id, action, intent) =>
  post(`/intake/${segment(id)}/confirm`, { action, intent });

/** Null for a case that did not come from the inbox. @type {(caseId: string) => Promise<Handed | null>} */
export const retryHanded = (caseId) => orNull(post(`/cases/${segment(caseId)}/retry`));

/** @param {string} id @param {string} action @param {string} comment */
export const answerTodo = (id, action, comment) =>
  post(`/todos/${segment(id)}/answer`, { action, comment: comment || null });

/** @type {(kind: string, filters: Record<string, string>) => Promise<Page<Item>>} */
export const listRecords = (kind, filters) => page(`/records/${segment(kind)}`, "records", filters);

/** @type {(kind: string, id: string) => Promise<Item>} */
export const getRecord = (kind, id) => get(recordPath(kind, id));

/** @type {(kind: string, fields: object) => Promise<Item>} */
export const addRecord = (kind, fields) => post(`/records/${segment(kind)}`, fields);

/** @param {string} kind @param {string} id @param {object} changes */
export const editRecord = (kind, id, changes) => call("PATCH", recordPath(kind, id), changes);

/** @param {string} kind @param {string} id */
export const deleteRecord = (kind, id) => call("DELETE", recordPath(kind, id));

/** @type {() => Promise<BoardAgent[]>} */
export const getAgentStatus = async () => (await get("/board")).agents;

/** @type {() => Promise<string[]>} */
export const getPauses = async () => (await get("/pauses")).agents;

/** @param {string} name @param {"pause" | "resume"} action */
export const setAgentPaused = (name, action) => post(`/agents/${segment(name)}/${action}`);

/** @type {(filters: Record<string, string>) => Promise<Page<Happening>>} */
export const listActivity = (filters) => page("/activity", "activity", filters);

/** @type {(id: string) => Promise<Page<Handoff>>} */
export const listHandoffs = (case_id) => page("/handoffs", "handoffs", { case_id, limit: "100" });

/** @type {(since: string) => Promise<Spent[]>} */
export const getSpend = async (since) => (await get(`/spend${query({ since })}`)).rows;
