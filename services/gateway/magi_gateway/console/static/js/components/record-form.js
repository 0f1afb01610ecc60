// Writing a record. Only what was changed is sent.

import { html, useLayoutEffect, useRef, useState } from "/static/vendor/preact.js";
import { problemOf } from "../api/http.js";
import { changesIn } from "../model/records.js";
import { named, words } from "../i18n/language.js";
import { Field } from "./fields.js";
import { Icon } from "./icon.js";
import { Failure } from "./messages.js";
import { isWide } from "./record.js";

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
    if (busy) return;
    const changes = changesIn(kind, new FormData(event.currentTarget), before.current);
    setBusy(true);
    await onSave(changes).catch((error) => setProblem(problemOf(error)));
    setBusy(false);
  }

  return html`
    <form class="record-form options" onSubmit=${submit}>
      <${Field} label=${t.fields.title} wide>
        <input
          ref=${title}
          name="title"
          dir="auto"
          maxlength="200"
          required
          defaultValue=${item.title}
        />
      <//>
      ${
        kind.editable &&
        item.id &&
        html`<${Control} name="status" field=${{ choices: kind.statuses }} value=${item.status} />`
      }
      ${Object.entries(kind.fields).map(
        ([name, field]) => html`<${Control} name=${name} field=${field} value=${item[name]} />`,
      )}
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
  const step = field === "number" ? "any" : undefined;
  return html`
    <${Field} label=${label}
      ><input name=${name} type=${type} step=${step} defaultValue=${value ?? ""}
    /><//>
  `;
}
