// Asking, and what can be done to a case.

import { call, download, get, post, query, segment } from "./http.js";

/** @param {string} id */
export const casePath = (id) => `/cases/${segment(id)}`;

/** @param {string} id */
const conversationPath = (id) => `/conversations/${segment(id)}`;

/** @param {string} id @param {string} path */
const filePath = (id, path) =>
  `${casePath(id)}/files/${path.split("/").filter(Boolean).map(segment).join("/")}`;

/** @param {CaseRequest} request */
export const openCase = (request) => post("/cases", request);

/** @type {(id: string) => Promise<Result>} */
export const getCase = (id) => get(casePath(id));

/** @param {string} id */
export const cancelCase = (id) => post(`${casePath(id)}/cancel`);

/** @param {string} id */
export const deleteCase = (id) => call("DELETE", casePath(id));

/** @type {(filters: Query) => Promise<Page<ListedCase>>} */
export async function listCases(filters) {
  const { cases, next_cursor } = await get(`/cases${query(filters)}`);
  return { items: cases, next_cursor };
}

/** @param {string} id @param {string} format */
export const exportCase = (id, format) => download(`${casePath(id)}/export${query({ format })}`);

/** @param {string} id */
export const getRecording = (id) => download(`${casePath(id)}/recording?chunks=true`);

/** @param {Query} filters @param {string} format */
export const exportCases = (filters, format) => download(`/export${query({ ...filters, format })}`);

/** The one that a case is in. @type {(id: string) => Promise<{owner: string, turns: Result[]}>} */
export const getConversationOf = (id) => get(`${casePath(id)}/conversation`);

/** @type {(id: string) => Promise<{owner: string, turns: Result[]}>} */
export const getConversation = (id) => get(conversationPath(id));

/** @param {string} id */
export const clearConversation = (id) => call("DELETE", conversationPath(id));

/** @param {string} id @param {"pause" | "resume"} action */
export const pauseOrResume = (id, action) => post(`${casePath(id)}/${action}`);

/** @param {string} id @param {string} content */
export const sendMessage = (id, content) => post(`${casePath(id)}/message`, { content });

/** @type {(id: string) => Promise<CaseFile[]>} */
export const listFiles = async (id) => (await get(`${casePath(id)}/files`)).files;

/** @param {string} id @param {string} path @param {string} [version] */
export const getFile = (id, path, version) => download(filePath(id, path) + query({ version }));

/** A task's files as a user put them in, whatever it has made of them since. @param {string} id */
export async function getSupplied(id) {
  /** @type {{files: CaseFile[]}} */
  const { files } = await get(`${casePath(id)}/files?supplied=true`);
  /** @param {CaseFile} file */
  const fetched = async ({ path, version }) =>
    new File([await getFile(id, path, String(version))], path.slice(1));
  return Promise.all(files.map(fetched));
}

/** @param {string} id @param {File} file */
export const putFile = (id, file) => call("PUT", filePath(id, file.name), file);

/** @type {(file: File) => Promise<Attachment>} */
export const addAttachment = (file) => post(`/attachments${query({ name: file.name })}`, file);

/** @param {string} id */
export const getAttachment = (id) => call("GET", `/attachments/${segment(id)}`);

/** @type {(id: string) => Promise<Attachment>} */
export const getAttachmentDetails = (id) => get(`/attachments/${segment(id)}/details`);
