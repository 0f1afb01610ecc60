// The form in which a person answers. It keeps its size whatever becomes of what it answers.

import { html, useLayoutEffect, useRef, useState } from "/static/vendor/preact.js";
import { problemOf } from "../api/http.js";
import { agreeing } from "../model/waiting.js";
import { succeed } from "../state/notices.js";
import { keepReason, reasons } from "../state/reasons.js";
import { isDemo } from "../state/server.js";
import { refreshWaiting } from "../state/waiting.js";
import { clock, count, named, words } from "../i18n/language.js";
import { Action } from "./action.js";
import { spelt } from "./arguments.js";
import { Badge } from "./badge.js";
import { Field } from "./fields.js";
import { fits } from "./validity.js";

const NAMED_CHARS = 200;
const MOST_CHARS = 10_000;

/**
 * @typedef {object} Answer
 * @property {string} label
 * @property {string} done What to say once it is stored.
 * @property {(text: string) => Promise<any>} run
 * @property {boolean} [needsText]
 * @property {boolean} [signs] It is one signature, if several people must agree.
 * @property {boolean} [disabled]
 * @property {string} [look]
 * @property {import("./icon.js").IconName} [icon]
 */

/**
 * A box for words, and a button for each answer. Enter picks none of them.
 * @param {{id: string, about: string, standing?: Standing, label?: string, answers: Answer[], children?: Children}} props
 * `id` is what the typed words are kept under, and `about` is what the confirmation names.
 */
export function Answering({ id, about, standing, label, answers, children }) {
  const t = words.value.waiting;
  const box = useRef(/** @type {HTMLTextAreaElement | null} */ (null));
  const form = useRef(/** @type {HTMLElement | null} */ (null));
  // The place of the answer that is on its way. The other buttons wait for it.
  const [sending, setSending] = useState(/** @type {number | null} */ (null));
  // Its own copy, since an emptied box would shrink.
  const [text, setText] = useState(reasons.peek()[id] ?? "");
  const settled = standing?.settled;
  useLayoutEffect(() => {
    if (!settled) return;
    keepReason(id, "");
    const card = /** @type {HTMLElement | null} */ (form.current?.closest(".waiting"));
    if (form.current?.contains(document.activeElement)) card?.focus({ preventScroll: true });
  }, [Boolean(settled)]);
  if (isDemo.value) return null;

  /** @param {Answer} answer @param {number} place */
  async function give({ run, done, needsText }, place) {
    if (sending !== null || settled || (box.current && !fits(box.current, MOST_CHARS))) return;
    box.current?.setCustomValidity(needsText && !text.trim() ? t.needsText : "");
    if (box.current?.reportValidity() === false) return;
    setSending(place);
    try {
      const { signed_by: signers, needed } = (await run(text.trim())) ?? {};
      const how = signers ? t.counted(count(signers.length), count(needed)) : done;
      const name = about.length > NAMED_CHARS ? `${about.slice(0, NAMED_CHARS)}…` : about;
      succeed(t.confirmation(how, spelt(name)));
      keepReason(id, "");
      await refreshWaiting();
    } catch (error) {
      // Someone else answered first.
      if (problemOf(error).code === "conflict") refreshWaiting();
      throw error;
    } finally {
      setSending(null);
    }
  }

  /** @param {On<HTMLTextAreaElement>} event */
  function typed({ currentTarget }) {
    currentTarget.setCustomValidity("");
    setText(currentTarget.value);
    keepReason(id, currentTarget.value);
  }

  const hasSigned = standing?.signatures.some(({ yours }) => yours);
  /** @param {Answer} answer @param {number} place */
  const isOff = ({ disabled, signs }, place) =>
    disabled || (signs && hasSigned) || (sending ?? place) !== place;
  return html`
    ${standing && standing.needed > 1 && html`<${Signatures} standing=${standing} />`}
    <div class="answer-slot">
      <div class="answering" ref=${form} data-covered=${Boolean(settled)}>
        ${
          standing?.may_decide === false
            ? html`<p class="not-yours"><b>${t.notYours}</b> ${standing.why_not}</p>`
            : html`
                ${label && html`<${Field} label=${label}><textarea ref=${box} rows="1" dir="auto" value=${text} onInput=${typed} /><//>`}
                ${children}
                <div class="row">
                  ${answers.map((answer, place) => html`<${Action} ...${answer} disabled=${isOff(answer, place)} run=${() => give(answer, place)} />`)}
                </div>
              `
        }
      </div>
      ${settled && html`<${Settled} settled=${settled} />`}
    </div>
  `;
}

/** The last signature settles it, and then the settlement names them all. @param {{standing: Standing}} props */
function Signatures({ standing }) {
  const t = words.value.waiting;
  const { needed, signatures, settled } = standing;
  const names = signatures.map(({ by, answer }) =>
    answer === "approve" ? by : `${by} → ${answer}`,
  );
  const tally = settled
    ? t.takes(count(needed))
    : t.signed(count(agreeing(standing)), count(needed));
  const told = settled || !names.length ? tally : t.confirmation(tally, names.join(", "));
  return html`<p class="signatures" title=${told}>${told}</p>`;
}

/** @param {{settled: Settlement}} props */
function Settled({ settled: { how, by, ts, choice } }) {
  const t = words.value.waiting;
  const what = choice && how === "chosen" ? t.chosen(choice) : named(t.settled, how);
  return html`
    <p class="settled" role="status">
      <${Badge} keyword=${how}>${what}<//>
      ${by && html`<span dir="auto">${t.by(by)}</span>`}
      ${ts && html`<time class="muted" datetime=${ts}>${clock(ts)}</time>`}
    </p>
  `;
}
