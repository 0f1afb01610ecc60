// Writing a record. Only what was changed is sent.

import { html, useId, useLayoutEffect, useRef, useState } from "/static/vendor/preact.js";
import { problemOf } from "../api/http.js";
import { listRecords } from "../api/inbox.js";
import { changesIn, faultsIn } from "../model/record-form.js";
import { named, words } from "../i18n/language.js";
import { Field } from "./fields.js";
import { useLoaded } from "./hooks.js";
import { Icon } from "./icon.js";
import { Failure } from "./messages.js";
import { isWide, labelOf } from "./record.js";
import { setFault } from "./validity.js";

/** @param {{kind: RecordKind, item: Partial<Item>, onSave: (changes: object) => Promise<void>, onCancel: () => void}} props */
export function RecordForm({ kind, item, onSave, onCancel }) {
  const { records: t, cancel } = words.value;
  const [problem, setProblem] = useState(/** @type {Problem | null} */ (null));
  const [busy, setBusy] = useState(false);
  const title = useRef(/** @type {HTMLInputElement | null} */ (null));
  const before = useRef(/** @type {FormData | null} */ (null));
  useLayoutEffect(() => {
    title.current?.focus();
    if (item.id && title.current?.form) before.current = new FormData(title.current.form);
  }, []);

  /** @param {On<HTMLFormElement>} event */
  async function submit(event) {
    event.preventDefault();
    const form = event.currentTarget;
    const filled = new FormData(form);
    for (const { name, fault } of faultsIn(kind, filled))
      setFault(/** @type {HTMLInputElement} */ (form.elements.namedItem(name)), fault);
    if (busy || !form.reportValidity()) return;
    const changes = changesIn(kind, filled, before.current);
    setBusy(true);
    await onSave(changes).catch((error) => setProblem(problemOf(error)));
    setBusy(false);
  }

  // Sending back takes a comment, so it is done in the review. What a review is about is fixed.
  const statuses = kind.statuses.filter((one) => one !== "sent_back" || one === item.status);
  const fields = Object.entries(kind.fields).filter(([name]) => !(item.review && name === "about"));
  return html`
    <form class="record-form options" novalidate onSubmit=${submit}>
      <${Field} label=${t.fields.title} wide>
        <input ref=${title} name="title" dir="auto" required defaultValue=${item.title} />
      <//>
      ${
        kind.editable &&
        item.id &&
        html`<${Control} name="status" field=${{ choices: statuses }} value=${item.status} />`
      }
      ${fields.map(([name, field]) =>
        name === "about" && kind.about
          ? html`<${About} kind=${kind} value=${item.about} />`
          : html`<${Control} name=${name} field=${field} value=${item[name]} />`,
      )}
      ${item.kind === "feature" && html`<small class="muted" data-wide="true">${t.statusAnswers}</small>`}
      ${problem && html`<div data-wide="true"><${Failure} problem=${problem} /></div>`}
      <div class="row" data-wide="true">
        <button class="primary" aria-busy=${busy}>
          ${busy && html`<${Icon} name="spinner" />`}${t.save}
        </button>
        <button type="button" onClick=${onCancel}>${cancel}</button>
      </div>
    </form>
  `;
}

/** An id, with the latest records that it may name on offer. @param {{kind: RecordKind, value?: string}} props */
function About({ kind, value }) {
  const id = useId();
  const { value: page } = useLoaded(() => listRecords(kind.about ?? "", { limit: "200" }), []);
  return html`
    <${Field} label=${labelOf(kind, "about")}>
      <input name="about" list=${id} autocomplete="off" defaultValue=${value ?? ""} />
    <//>
    <datalist id=${id}>
      ${page?.items.map((one) => html`<option value=${one.id}>${one.title}</option>`)}
    </datalist>
  `;
}

/** @param {{name: string, field: FieldKind, value: any}} props @returns {unknown} */
function Control({ name, field, value }) {
  const t = words.value.records;
  const label = named(t.fields, name.replace(/.*\./, ""));
  if (typeof field === "object" && "parts" in field) {
    return html`
      <fieldset class="options" data-wide="true">
        <legend>${label}</legend>
        ${field.parts.map((part) => html`<${Control} name="${name}.${part}" field="text" value=${value?.[part]} />`)}
      </fieldset>
    `;
  }
  if (typeof field === "object") {
    const names = name === "status" ? t.statuses : t.choices;
    /** @param {string} choice */
    const option = (choice) =>
      html`<option value=${choice} defaultSelected=${choice === (value ?? "medium")}>
        ${named(names, choice)}
      </option>`;
    return html`<${Field} label=${label}
      ><select name=${name}>
        ${field.choices.map(option)}
      </select><//
    >`;
  }
  if (isWide(field)) {
    const text = field === "prose" ? value : value?.join("\n");
    return html`
      <${Field} label=${field === "prose" ? label : t.oneALine(label)} wide>
        <textarea name=${name} dir="auto" defaultValue=${text ?? ""} />
      <//>
    `;
  }
  const type = field === "date" || field === "number" ? field : "text";
  const limits = { number: { step: "any" }, date: { max: "9999-12-31" }, text: {} }[type];
  return html`
    <${Field} label=${label}
      ><input name=${name} type=${type} ...${limits} defaultValue=${value ?? ""}
    /><//>
  `;
}
