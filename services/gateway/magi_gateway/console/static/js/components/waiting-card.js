// The frame of anything that waits for a person, and the form in which they answer.

import { html, useId, useRef, useState } from "/static/vendor/preact.js";
import { problemOf } from "../api/http.js";
import { refreshInbox } from "../state/inbox.js";
import { succeed } from "../state/notices.js";
import { isDemo } from "../state/server.js";
import { named, when, words } from "../i18n/language.js";
import { Action } from "./action.js";
import { Field } from "./fields.js";

/** @param {{kind: string, title: Children, ts?: string, link?: string, children: Children}} props */
export function WaitingCard({ kind, title, ts, link, children }) {
  const t = words.value.waiting;
  const id = useId();
  return html`
    <section class="waiting card" data-kind=${kind} aria-labelledby=${id}>
      <header class="row">
        <span class="eyebrow">${named(t.kinds, kind)}</span>
        ${ts && html`<time class="muted" datetime=${ts}>${when(ts)}</time>`}
        ${link && html`<a class="end" href=${link}>${t.openCase}</a>`}
      </header>
      <h3 id=${id} class="verbatim" dir="auto">${title}</h3>
      ${children}
    </section>
  `;
}

/**
 * @typedef {object} Answer
 * @property {string} label
 * @property {string} done What to say once it is stored.
 * @property {(text: string) => Promise<unknown>} run
 * @property {boolean} [needsText]
 * @property {boolean} [disabled]
 * @property {string} [look]
 * @property {import("./icon.js").IconName} [icon]
 */

/** A box for words, and a button for each answer. Enter picks none of them. @param {{label?: string, answers: Answer[], children?: Children}} props */
export function Answering({ label, answers, children }) {
  const box = useRef(/** @type {HTMLTextAreaElement | null} */ (null));
  const [busy, setBusy] = useState(false);
  if (isDemo.value) return null;

  /** @param {Answer} answer */
  async function give({ run, done, needsText }) {
    const text = box.current?.value.trim() ?? "";
    box.current?.setCustomValidity(needsText && !text ? words.value.waiting.needsText : "");
    if (busy || box.current?.reportValidity() === false) return;
    setBusy(true);
    try {
      await run(text);
      succeed(done);
      await refreshInbox();
    } catch (error) {
      // Someone else answered first.
      if (problemOf(error).code === "conflict") refreshInbox();
      throw error;
    } finally {
      setBusy(false);
    }
  }

  const valid = () => box.current?.setCustomValidity("");
  return html`
    <div class="answering">
      ${label && html`<${Field} label=${label}><textarea ref=${box} rows="1" dir="auto" maxlength="10000" onInput=${valid} /><//>`}
      ${children}
      <div class="row">
        ${answers.map((answer) => html`<${Action} ...${answer} run=${() => give(answer)} />`)}
      </div>
    </div>
  `;
}
