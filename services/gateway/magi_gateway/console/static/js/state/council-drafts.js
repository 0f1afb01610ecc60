// Councils that are being edited in this tab, by name.

import { addVersion } from "../api/councils.js";
import { stored } from "../stored.js";
import { loadCatalogue } from "./server.js";

const drafts = stored(
  "sessionStorage",
  "councils",
  /** @type {Record<string, CouncilDraft>} */ ({}),
);

/** @param {string} name */
export const draftOf = (name) =>
  Object.hasOwn(drafts.value, name) ? drafts.value[name] : undefined;

/** @param {string} name @param {CouncilDraft} draft */
export function keepDraft(name, draft) {
  drafts.value = { ...drafts.value, [name]: draft };
}

/** @param {string} name */
export function dropDraft(name) {
  const { [name]: _, ...others } = drafts.value;
  drafts.value = others;
}

/** @param {string} name @param {CouncilDraft} draft */
export async function putInForce(name, draft) {
  await addVersion(name, draft);
  if (draftOf(name)?.text === draft.text) dropDraft(name);
  await loadCatalogue();
}
