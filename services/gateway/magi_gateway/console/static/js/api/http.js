// Calls to the gateway. Every failure is thrown as a Refusal.

import { parse } from "./json.js";
import { key, turnedAway } from "./key.js";

// The gateway may take 30 s to answer an input.
const TIMEOUT_MS = 40_000;
const UPLOAD_TIMEOUT_MS = 600_000;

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

/** @param {string} method @param {string} path @param {unknown} [sent] A file, or else JSON. */
export async function call(method, path, sent) {
  const isFile = sent instanceof Blob;
  const headers = new Headers();
  const shown = key.peek();
  if (shown) headers.set("Authorization", `Bearer ${shown}`);
  if (sent && !isFile) headers.set("Content-Type", "application/json");
  // Only the wait for the headers is limited, since a large export may take long to arrive.
  const abort = new AbortController();
  const timer = setTimeout(() => abort.abort(), isFile ? UPLOAD_TIMEOUT_MS : TIMEOUT_MS);
  const body = isFile ? sent : JSON.stringify(sent);
  const options = { method, headers, body, signal: abort.signal };
  const response = await fetch(`/api/v1${path}`, options).catch(() => null);
  clearTimeout(timer);

  if (!response) throw new Refusal({ code: "unreachable", message: location.origin });
  if (response.ok) return response;
  // The refusal of a call made before signing in says nothing of the key given since.
  if (response.status === 401 && shown === key.peek()) turnedAway();
  const refused = await response.json().catch(() => null);
  throw new Refusal(refused?.error?.code ? refused.error : proxyProblem(response));
}

/** A proxy in front of the gateway answers with a page of its own. @param {Response} response */
function proxyProblem({ status, statusText }) {
  const code = status >= 500 ? "unreachable" : status === 413 ? "too_large" : "invalid_request";
  return { code, message: `HTTP ${status} ${statusText}` };
}

/** @param {Response} response */
const read = async (response) => parse(await response.text());

/** @param {string} path */
export const get = (path) => call("GET", path).then(read);

/** @param {string} path @param {unknown} [sent] */
export const post = (path, sent) => call("POST", path, sent).then(read);

/** @param {string} path */
export const download = async (path) => (await call("GET", path)).blob();

/** Null for what is not found. @template T @param {Promise<T>} answer */
export const orNull = (answer) =>
  answer.catch((error) => (problemOf(error).code === "not_found" ? null : Promise.reject(error)));

export const segment = encodeURIComponent;

/** Empty fields are left out, and a list repeats its name. @param {Partial<Query>} fields */
export function query(fields) {
  const pairs = Object.entries(fields).flatMap(([name, values]) =>
    [values].flat().flatMap((value) => (value ? [[name, value]] : [])),
  );
  return pairs.length ? `?${new URLSearchParams(pairs)}` : "";
}
