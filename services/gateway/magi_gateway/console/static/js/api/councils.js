// One council: its versions, its policy, its precedents and its labels.

import { call, download, get, orNull, post, query, segment } from "./http.js";

/** @param {string} name */
const councilPath = (name) => `/councils/${segment(name)}`;

const UNWRITTEN = {
  in_force: 0,
  text: null,
  file_text: null,
  file_changed: false,
  has_policy: false,
  versions: [],
};

/** It is empty for a name that no council has yet. @type {(name: string) => Promise<CouncilHistory>} */
export const getHistory = async (name) =>
  (await orNull(get(`${councilPath(name)}/versions`))) ?? { name, ...UNWRITTEN };

/** @type {(name: string, text: string) => Promise<Council>} */
export const checkCouncil = (name, text) => post(`${councilPath(name)}/check`, { text });

/** @param {string} name @param {CouncilDraft} draft */
export const addVersion = (name, { text, note, replaces }) =>
  post(`${councilPath(name)}/versions`, { text, note: note.trim() || null, replaces });

/** @param {string} name @param {number} version @param {number} replaces */
export const rollBack = (name, version, replaces) =>
  post(`${councilPath(name)}/rollback`, { version, replaces });

/** @param {string} name */
export const withhold = (name) => call("PUT", `${councilPath(name)}/policy`, { fit: null });

/** @param {string} name */
export const removePolicy = (name) => call("DELETE", `${councilPath(name)}/policy`);

/** @type {(name: string, days: string) => Promise<DayShares[]>} */
export const getShares = async (name, days) =>
  (await get(`${councilPath(name)}/shares${query({ days })}`)).days;

/** @type {(name: string, filters: Partial<Query>) => Promise<PrecedentPage>} */
export const getPrecedents = (name, filters) =>
  get(`${councilPath(name)}/precedents${query(filters)}`);

/** @param {string} name @param {string} id */
export const removePrecedent = (name, id) =>
  call("DELETE", `${councilPath(name)}/precedents/${segment(id)}`);

/** @param {string} council @param {string} format */
export const exportLabels = (council, format) =>
  download(`/labels/export${query({ council, format })}`);
