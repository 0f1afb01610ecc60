// What the user is typing, and the files that go with it.

import { computed, effect, signal } from "/static/vendor/preact.js";
import { addAttachment } from "../api/cases.js";
import { NEW_CRITERION, draftOf, kindOf, takesTerms, termsOf } from "../model/ballot.js";
import { breachIn, breachInTask } from "../model/limits.js";
import { chosen } from "../model/request.js";
import { stored } from "../stored.js";
import { words } from "../i18n/language.js";
import { rulings } from "./conversation.js";
import { councils } from "./server.js";
import { whyRefused, whyUnfit } from "./supplies.js";

const REQUEST_LIMIT_BYTES = 512 * 1024;
const NOT_TEXT = /^image\/(?!svg)|^application\/pdf$/;

/** A null context means that its box is closed. */
export const draft = stored("sessionStorage", "draft", {
  question: "",
  mode: "judge",
  context: /** @type {string | null} */ (null),
  attachments: /** @type {Attachment[]} */ ([]),
  options: /** @type {Options} */ ({}),
  /** The ruling whose button was pressed for a follow-up. */
  about: /** @type {string | null} */ (null),
  /** The one that the options were chosen in, or "" before its first question. */
  conversationId: "",
});

/** The turn that a follow-up would be about. */
export const subject = computed(
  () => rulings.value.find(({ id }) => id === draft.value.about) ?? rulings.value.at(-1),
);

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

/** Files cannot outlive a reload, but their names can, so that the user is told. */
const namesInHand = stored("sessionStorage", "draftFiles", /** @type {string[]} */ ([]));
/** The files that could not join the draft. */
export const refused = signal(
  /** @type {LostFile[]} */ (namesInHand.value.map((name) => ({ name, why: null }))),
);
/** The files that a task is to start with. */
export const supplies = signal(/** @type {File[]} */ ([]));
/** The files that are on their way into the context or the attachments. */
export const uploading = signal(/** @type {File[]} */ ([]));
export const optionsShown = signal(false);

effect(() => {
  namesInHand.value = [...supplies.value, ...uploading.value].map(({ name }) => name);
});

/** @param {Partial<typeof draft.value>} changes */
export function write(changes) {
  draft.value = { ...draft.value, ...changes };
}

/** @param {Options} changes */
export const choose = (changes) => write({ options: { ...draft.value.options, ...changes } });

/** Options stay behind with their conversation, unless a question was typed under them. @param {string} conversationId */
export function takeDraftTo(conversationId) {
  const { conversationId: last, question } = draft.value;
  if (last && last !== conversationId && !question.trim()) {
    write({ options: {} });
    optionsShown.value = false;
  }
  write({ conversationId });
}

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
    ...(mode === "followup" && { about: subject.value?.id }),
  };
}

/** What the server would refuse in the draft. A fault among the options brings them into view. @param {string} mode */
export function checkDraft(mode) {
  const inOptions = mode === "task" && breachInTask(draft.value.options);
  if (inOptions) optionsShown.value = true;
  return inOptions || breachIn(drafted(mode));
}

/** Put a question back in the draft, ahead of what is there. @param {Question} asked @param {File[]} files */
export function takeBack(asked, files) {
  const { question, context, attachments, options } = draft.value;
  const given = asked.context ?? "";
  const text = typeof given === "string" ? given : JSON.stringify(given);
  const ids = (asked.attachments ?? []).filter((id) => !attachments.some((own) => own.id === id));
  supplies.value = [...files, ...supplies.value];
  if (!ballot.value.kind) setBallot(draftOf(asked));
  compose({
    question: paragraphs(asked.question, question),
    mode: asked.mode,
    context: paragraphs(text, context) || context,
    attachments: [...ids.map((id) => ({ id })), ...attachments],
    options: { ...(question.trim() && options), ...chosen(asked.mode, asked) },
    about: asked.about ?? null,
  });
}

/** @param {(string | null)[]} texts */
const paragraphs = (...texts) => texts.filter((text) => text?.trim()).join("\n\n");

/** All but the typed question. The council and the limits stay, and a closed ballot keeps its text. */
export function emptyDraft() {
  const options = { ...draft.value.options, success_criteria: [], snapshot: null };
  write({ context: null, attachments: [], options });
  setBallot({ kind: null });
  optionsShown.value = false;
}

/** Add each to the draft, or say why not. @param {File[]} files */
export async function attach(files) {
  refused.value = [];
  const add = draft.value.mode === "task" ? addSupply : addMaterial;
  for (const file of files) refuse(file, await add(file));
}

/** Only a task has files of its own, so for another mode they become material. False if one cannot. */
export async function turnSuppliesIntoMaterial() {
  refused.value = [];
  for (const file of supplies.value) {
    const why = await addMaterial(file);
    refuse(file, why);
    if (!why) supplies.value = supplies.value.filter((other) => other !== file);
  }
  return !supplies.value.length;
}

/** @param {File} file @param {string | void} why */
function refuse({ name }, why) {
  if (why) refused.value = [...refused.value, { name, why }];
}

/** @param {File} file @returns {string | void} */
function addSupply(file) {
  const why = whyUnfit(file);
  if (why) return why;
  supplies.value = [...supplies.value.filter(({ name }) => name !== file.name), file];
}

/** @param {File} file @returns {Promise<string | void>} */
async function addMaterial(file) {
  const isText = file.size <= REQUEST_LIMIT_BYTES && !NOT_TEXT.test(file.type);
  uploading.value = [...uploading.value, file];
  const why = await (isText ? addToContext(file) : upload(file)).catch(whyRefused);
  uploading.value = uploading.value.filter((other) => other !== file);
  return why;
}

/** There it can be read and edited. @param {File} file @returns {Promise<string | void>} */
async function addToContext(file) {
  const t = words.value.composer.files;
  const text = await readText(file);
  if (text === null || /[\0\uFFFD]/.test(text)) return t.notText;
  if (!text.trim()) return t.empty;
  write({ context: paragraphs(draft.value.context, `${file.name}:\n${text}`) });
}

/** @param {File} file */
async function upload(file) {
  const added = await addAttachment(file);
  write({ attachments: [...draft.value.attachments.filter(({ id }) => id !== added.id), added] });
}

/** FileReader honours a byte order mark, as `File.text` does not. @param {File} file @returns {Promise<string | null>} */
const readText = (file) =>
  new Promise((resolve) => {
    const reader = new FileReader();
    reader.onloadend = () => resolve(/** @type {string | null} */ (reader.result));
    reader.readAsText(file);
  });
