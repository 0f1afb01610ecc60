// Buttons whose work takes time: they show that they are busy, and report a failure.

import { html, signal, useEffect, useId, useRef, useState } from "/static/vendor/preact.js";
import { problemOf } from "../api/http.js";
import { words } from "../words/language.js";
import { Icon } from "./icon.js";
import { Failure } from "./messages.js";

const failure = signal(/** @type {Problem | null} */ (null));

/**
 * @typedef {object} ActionProps
 * @property {() => Promise<unknown>} run
 * @property {string} label
 * @property {string} [look] The button's class.
 * @property {import("./icon.js").IconName} [icon]
 * @property {{title: string, warning: string}} [confirm] What to ask first.
 */

/** @param {ActionProps} props */
export function Action({ run, label, look, icon, confirm }) {
  const [busy, setBusy] = useState(false);
  const [asking, setAsking] = useState(false);

  async function perform() {
    setBusy(true);
    failure.value = null;
    await run().catch((error) => (failure.value = problemOf(error)));
    setBusy(false);
  }

  /** @param {boolean} agreed */
  function answered(agreed) {
    setAsking(false);
    if (agreed) perform();
  }

  const click = () => busy || (confirm ? setAsking(true) : perform());
  return html`
    <button type="button" class=${look} aria-busy=${busy} onClick=${click}>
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

/** The last action's failure, until it is dismissed. */
export const Toast = () =>
  failure.value &&
  html`
    <div class="toast">
      <${Failure} problem=${failure.value}>
        <button onClick=${() => (failure.value = null)}>${words.value.dismiss}</button>
      <//>
    </div>
  `;
