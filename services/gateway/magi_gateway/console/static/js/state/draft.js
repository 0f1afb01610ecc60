// What the user is typing, and the files that go with it.

import { computed, signal } from "/static/vendor/preact.js";
import { addAttachment } from "../api/cases.js";
import { problemOf } from "../api/http.js";
import { NEW_CRITERION, kindOf, takesTerms, termsOf } from "../model/ballot.js";
import { chosen } from "../model/request.js";
import { stored } from "../stored.js";
import { words } from "../i18n/language.js";
import { councils } from "./server.js";

const REQUEST_LIMIT_BYTES = 512 * 1024;
const NOT_TEXT = /^image\/(?!svg)|^application\/pdf$/;

/** A null context means that its box is closed. */
export const draft = stored("sessionStorage", "draft", {
  question: "",
  mode: "judge",
  context: /** @type {string | null} */ (null),
  attachments: /** @type {Attachment[]} */ ([]),
  options: /** @type {Options} */ ({}),
});

/** @type {BallotDraft} */
const NEW_BALLOT = { kind: null, options: "", rubric: [NEW_CRITERION], pass_mark: 0.7 };
export const ballot = stored("sessionStorage", "ballot", NEW_BALLOT);

const councilName = computed(() => draft.value.options.council ?? "default");
const council = computed(() => councils.value.find(({ name }) => name === councilName.value));

/** Whether the user may say what kind of ballot it is. Otherwise the council does. */
export const ballotIsFree = computed(() => takesTerms(councilName.value, council.value));
export const ballotKind = computed(() =>
  ballotIsFree.value ? (ballot.value.kind ?? "yes_no") : kindOf(council.value),
);

/** The files that a task is to start with. They cannot outlive a reload. */
export const supplies = signal(/** @type {File[]} */ ([]));
/** The files that are on their way to being attachments. */
export const uploading = signal(/** @type {File[]} */ ([]));
export const optionsShown = signal(false);

/** @param {Partial<typeof draft.value>} changes */
export function write(changes) {
  draft.value = { ...draft.value, ...changes };
}

/** @param {Options} changes */
export const choose = (changes) => write({ options: { ...draft.value.options, ...changes } });

/** @param {Partial<BallotDraft>} changes */
export function setBallot(changes) {
  ballot.value = { ...ballot.value, ...changes };
}

/** The options to send. A median means nothing once the ballot is no ordered choice. @param {string} mode */
export function chosenOptions(mode) {
  const { rule, ...others } = draft.value.options;
  const stale = rule === "median" && (ballotKind.value !== "ordered" || !ballotIsFree.value);
  return chosen(mode, stale ? others : draft.value.options);
}

/** Change the draft, and put the cursor in it. @param {Partial<typeof draft.value>} changes */
export function compose(changes) {
  write(changes);
  document.getElementById("question")?.focus();
}

/** @param {string} mode @returns {Question} */
export function drafted(mode) {
  const { question, context, attachments } = draft.value;
  return {
    question: question.trim(),
    mode,
    ...(context?.trim() && { context }),
    attachments: attachments.map(({ id }) => id),
    ...chosenOptions(mode),
    ...(mode === "judge" && ballotIsFree.value && termsOf(ballot.value)),
  };
}

/** All but the typed question. The council and the limits stay, and a closed ballot keeps its text. */
export function emptyDraft() {
  const options = { ...draft.value.options, success_criteria: [], snapshot: null };
  write({ context: null, attachments: [], options });
  setBallot({ kind: null });
  optionsShown.value = false;
}

/**
 * Add a file to the draft, or say why not. A task gets it as it is. Otherwise short text joins
 * the context, where it can be read and edited, and anything else becomes an attachment.
 * @param {File} file
 * @returns {Promise<string | void>}
 */
export async function attach(file) {
  const t = words.value.composer.files;
  if (draft.value.mode === "task") {
    supplies.value = [...supplies.value.filter(({ name }) => name !== file.name), file];
    return;
  }
  if (file.size > REQUEST_LIMIT_BYTES || NOT_TEXT.test(file.type)) return upload(file);
  const text = await readText(file);
  if (text === null || /[\0\uFFFD]/.test(text)) return t.notText;
  if (!text.trim()) return t.empty;
  write({ context: [draft.value.context, `${file.name}:\n${text}`].filter(Boolean).join("\n\n") });
}

/** @param {File} file @returns {Promise<string | void>} */
async function upload(file) {
  uploading.value = [...uploading.value, file];
  try {
    const added = await addAttachment(file);
    write({ attachments: [...draft.value.attachments.filter(({ id }) => id !== added.id), added] });
  } catch (error) {
    const { code, message } = problemOf(error);
    return code === "unreachable" ? words.value.problems.unreachable : message;
  } finally {
    uploading.value = uploading.value.filter((other) => other !== file);
  }
}

/** FileReader honours a byte order mark, as `File.text` does not. @param {File} file @returns {Promise<string | null>} */
const readText = (file) =>
  new Promise((resolve) => {
    const reader = new FileReader();
    reader.onloadend = () => resolve(/** @type {string | null} */ (reader.result));
    reader.readAsText(file);
  });
