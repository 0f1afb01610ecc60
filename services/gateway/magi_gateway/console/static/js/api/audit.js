// The audit log.

import { get, query } from "./http.js";

/**
 * The server searches a stretch of the log at a time, and may find nothing in one.
 * @param {Query} filters
 * @returns {Promise<Page<AuditEntry>>}
 */
export async function listAudit({ cursor, ...filters }) {
  const { entries, next_before } = await get(`/audit${query({ ...filters, before: cursor })}`);
  const next_cursor = next_before && String(next_before);
  if (!entries.length && next_cursor) return listAudit({ ...filters, cursor: next_cursor });
  return { items: entries, next_cursor };
}
