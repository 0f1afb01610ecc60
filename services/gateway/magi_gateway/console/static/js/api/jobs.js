// Batches, evaluations and calibrations, which the server runs.

import { call, download, get, post, query, segment } from "./http.js";

/** @param {string} id */
const jobPath = (id) => `/jobs/${segment(id)}`;

/** @type {(file: File) => Promise<{id: string}>} */
export const addJobFile = (file) => post(`/job-files${query({ name: file.name })}`, file);

/** @type {(order: Order) => Promise<Job>} */
export const startJob = (order) => post("/jobs", order);

/** @param {Query} filters @returns {Promise<Page<Job>>} */
export async function listJobs({ cursor }) {
  const { jobs, next_before } = await get(`/jobs${query({ before: cursor })}`);
  const next_cursor = next_before && String(next_before);
  if (!jobs.length && next_cursor) return listJobs({ cursor: next_cursor });
  return { items: jobs, next_cursor };
}

/** @type {(id: string) => Promise<Job>} */
export const getJob = (id) => get(jobPath(id));

/** @param {string} id @param {boolean} now Whether its open cases are cancelled too. */
export const cancelJob = (id, now) => post(`${jobPath(id)}/cancel?now=${now}`);

/** @param {string} id */
export const deleteJob = (id) => call("DELETE", jobPath(id));

/** @param {string} id @param {string} format */
export const getOutput = (id, format) => download(`${jobPath(id)}/output${query({ format })}`);

/** @type {(id: string) => Promise<JobReport>} */
export const getReport = (id) => get(`${jobPath(id)}/report`);
