// The gateway's HTTP routes. Every failure is thrown as a Refusal.

import { dropRefusedKey, key } from "./key.js";

const TIMEOUT_MS = 20_000;

export class Refusal extends Error {
  /** @param {Problem} problem */
  constructor({ code, message }) {
    super(message);
    this.code = code;
  }
}

/** @param {unknown} error @returns {Problem} */
export const problemOf = (error) =>
  error instanceof Refusal ? error : { code: "unexpected", message: String(error) };

/** @param {string} method @param {string} path @param {unknown} [body] */
async function call(method, path, body) {
  const headers = new Headers();
  if (key.value) headers.set("Authorization", `Bearer ${key.value}`);
  if (body) headers.set("Content-Type", "application/json");
  // Only the wait for the headers is limited, since a large export may take long to arrive.
  const abort = new AbortController();
  const timer = setTimeout(() => abort.abort(), TIMEOUT_MS);
  const options = { method, headers, body: JSON.stringify(body), signal: abort.signal };
  const response = await fetch(`/api/v1${path}`, options).catch(() => null);
  clearTimeout(timer);

  if (!response) throw new Refusal({ code: "unreachable", message: location.origin });
  if (response.ok) return response;
  if (response.status === 401) dropRefusedKey();
  const refused = await response.json().catch(() => null);
  throw new Refusal(refused?.error?.code ? refused.error : proxyProblem(response));
}

/** A proxy in front of the gateway answers with a page of its own. @param {Response} response */
function proxyProblem({ status, statusText }) {
  const code = status >= 500 ? "unreachable" : status === 413 ? "too_large" : "invalid_request";
  return { code, message: `HTTP ${status} ${statusText}` };
}

/** @param {string} path */
const get = async (path) => (await call("GET", path)).json();

/** @param {string} path */
const download = async (path) => (await call("GET", path)).blob();

/** @param {string} id */
const casePath = (id) => `/cases/${encodeURIComponent(id)}`;

/** @param {string} id */
const conversationPath = (id) => `/conversations/${encodeURIComponent(id)}`;

/** @type {() => Promise<Server>} */
export const getServer = () => get("/server");

/** @type {() => Promise<Agent[]>} */
export const getAgents = async () => (await get("/agents")).agents;

/** @type {() => Promise<Model[]>} */
export const getModels = async () => (await get("/models")).models;

/** @param {CaseRequest} request */
export const openCase = (request) => call("POST", "/cases", request);

/** @type {(id: string) => Promise<Result>} */
export const getCase = (id) => get(casePath(id));

/** @param {string} id */
export const cancelCase = (id) => call("POST", `${casePath(id)}/cancel`);

/** @param {string} id */
export const deleteCase = (id) => call("DELETE", casePath(id));

/** @type {(query: Record<string, string>) => Promise<CaseList>} */
export const listCases = (query) => get(`/cases?${new URLSearchParams(query)}`);

/** @param {string} id @param {string} format */
export const exportCase = (id, format) => download(`${casePath(id)}/export?format=${format}`);

/** @param {Record<string, string>} query @param {string} format */
export const exportCases = (query, format) =>
  download(`/export?${new URLSearchParams({ ...query, format })}`);

/** @param {string} id @returns {Promise<Result[]>} */
export async function getTurns(id) {
  try {
    return (await get(conversationPath(id))).turns;
  } catch (error) {
    if (problemOf(error).code === "not_found") return [];
    throw error;
  }
}

/** @param {string} id */
export const clearConversation = (id) => call("DELETE", conversationPath(id));
