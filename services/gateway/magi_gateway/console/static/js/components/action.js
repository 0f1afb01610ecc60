// Buttons whose work takes time: they show that they are busy, and report a failure.

import { html, useEffect, useId, useRef, useState } from "/static/vendor/preact.js";
import { fail, failure } from "../state/notices.js";
import { words } from "../i18n/language.js";
import { Icon } from "./icon.js";

/**
 * @typedef {object} ActionProps
 * @property {() => Promise<unknown>} run
 * @property {string} label
 * @property {boolean} [disabled]
 * @property {string} [look] The button's class.
 * @property {import("./icon.js").IconName} [icon]
 * @property {{title: string, warning: string}} [confirm] What to ask first.
 */

/** @param {ActionProps} props */
export function Action({ run, label, look, icon, confirm, disabled }) {
  const [busy, setBusy] = useState(false);
  const [asking, setAsking] = useState(false);

  async function perform() {
    setBusy(true);
    failure.value = null;
    await run().catch(fail);
    setBusy(false);
  }

  /** @param {boolean} agreed */
  function answered(agreed) {
    setAsking(false);
    if (agreed) perform();
  }

  // The second half of a double click may land on whatever took the first one's place.
  /** @param {MouseEvent} event */
  const click = ({ detail }) => busy || detail > 1 || (confirm ? setAsking(true) : perform());
  return html`
    <button type="button" class=${look} disabled=${disabled} aria-busy=${busy} onClick=${click}>
      ${(busy || icon) && html`<${Icon} name=${busy ? "spinner" : icon} />`}<span>${label}</span>
    </button>
    ${asking && html`<${Confirm} ...${confirm} label=${label} onAnswer=${answered} />`}
  `;
}

/** @param {{title: string, warning: string, label: string, onAnswer: (agreed: boolean) => void}} props */
function Confirm({ title, warning, label, onAnswer }) {
  const dialog = useRef(/** @type {HTMLDialogElement | null} */ (null));
  const id = useId();
  useEffect(() => dialog.current?.showModal(), []);
  const closed = () => onAnswer(dialog.current?.returnValue === "yes");
  return html`
    <dialog class="card" ref=${dialog} aria-labelledby=${id} onClose=${closed}>
      <h2 id=${id}>${title}</h2>
      <p>${warning}</p>
      <form class="row" method="dialog">
        <button>${words.value.cancel}</button>
        <button class="danger" value="yes">${label}</button>
      </form>
    </dialog>
  `;
}
