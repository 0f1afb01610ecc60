// What the user is typing.

import { stored } from "../stored.js";

const REQUEST_LIMIT_BYTES = 512 * 1024;

/** A null context means that its box is closed. */
export const draft = stored("sessionStorage", "draft", {
  question: "",
  mode: "judge",
  context: /** @type {string | null} */ (null),
});

/** @param {Partial<typeof draft.value>} changes */
export function write(changes) {
  draft.value = { ...draft.value, ...changes };
}

/** Change the draft, and put the cursor in it. @param {Partial<typeof draft.value>} changes */
export function compose(changes) {
  write(changes);
  document.getElementById("question")?.focus();
}

/**
 * Add a file's text to the context, or say why not.
 * @param {File} file
 * @returns {Promise<"tooLarge" | "notText" | "empty" | null>}
 */
export async function attach(file) {
  if (file.size > REQUEST_LIMIT_BYTES) return "tooLarge";
  const text = await readText(file);
  if (text === null || /[\0\uFFFD]/.test(text)) return "notText";
  if (!text.trim()) return "empty";
  write({ context: [draft.value.context, `${file.name}:\n${text}`].filter(Boolean).join("\n\n") });
  return null;
}

/** FileReader honours a byte order mark, as `File.text` does not. @param {File} file @returns {Promise<string | null>} */
const readText = (file) =>
  new Promise((resolve) => {
    const reader = new FileReader();
    reader.onloadend = () => resolve(/** @type {string | null} */ (reader.result));
    reader.readAsText(file);
  });
