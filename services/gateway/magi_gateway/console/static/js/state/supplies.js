// Files on their way into tasks. Each counts as lost until it has arrived, so a reload hides none.

import { signal } from "/static/vendor/preact.js";
import { putFile } from "../api/cases.js";
import { problemOf } from "../api/http.js";
import { MOST } from "../model/limits.js";
import { stored } from "../stored.js";
import { words } from "../i18n/language.js";

const lost = stored("sessionStorage", "lostFiles", /** @type {Record<string, LostFile[]>} */ ({}));
/** Those that this page still has to send, by case id. */
const held = signal(/** @type {Record<string, File[]>} */ ({}));

/** @param {string} id */
export const heldFor = (id) => held.value[id] ?? [];

/** @param {string} id */
export const lostFrom = (id) =>
  (lost.value[id] ?? []).filter(({ name }) => !heldFor(id).some((file) => file.name === name));

/** @param {string} id @param {File[]} files */
export function hold(id, files) {
  held.value = { ...held.value, [id]: [...heldFor(id), ...files] };
  for (const { name } of files) noteLoss(id, name, null);
}

/** Put in each of a task's files, whatever becomes of the others. @param {string} id @param {File[]} files */
export async function deliver(id, files) {
  for (const file of files) {
    const why = whyUnfit(file) ?? (await putFile(id, file).then(() => null, whyRefused));
    if (why) noteLoss(id, file.name, why);
    else dismissLoss(id, file.name);
    held.value = { ...held.value, [id]: heldFor(id).filter((other) => other !== file) };
  }
}

/** For a task that will not be sent. @param {string} id */
export function letGo(id) {
  held.value = { ...held.value, [id]: [] };
  setLosses(id, []);
}

/** @param {File} file */
export const whyUnfit = (file) =>
  file.size > MOST.fileBytes ? words.value.composer.files.tooLarge : null;

/** @param {unknown} error */
export function whyRefused(error) {
  const { code, message } = problemOf(error);
  return code === "unreachable" ? words.value.problems.unreachable : message;
}

/** @param {string} id @param {string} name */
export function dismissLoss(id, name) {
  const others = lost.value[id]?.filter((loss) => loss.name !== name);
  setLosses(id, others ?? []);
}

/** @param {string} id @param {string} name @param {string | null} why */
function noteLoss(id, name, why) {
  dismissLoss(id, name);
  setLosses(id, [...(lost.value[id] ?? []), { name, why }]);
}

/** @param {string} id @param {LostFile[]} losses */
function setLosses(id, losses) {
  const { [id]: _, ...others } = lost.value;
  lost.value = losses.length ? { ...others, [id]: losses } : others;
}
