// The parts of the form that orders a job.

import { html, useState } from "/static/vendor/preact.js";
import { optionNames } from "../model/ballot.js";
import { BOUND, fewestLabels } from "../model/jobs.js";
import { count, named, sentences, words } from "../i18n/language.js";
import { save } from "./export.js";
import { Choice, Field, typed } from "./fields.js";
import { Fold } from "./fold.js";

const SHEETS = ".csv,.tsv,.txt,.xlsx,.xlsm,.jsonl,.ndjson,.json";

/** @typedef {{order: Order, change: (changes: Partial<Order>) => void}} Editing */

/** @param {{label: string, checked?: boolean, onValue: (checked: boolean) => void}} props */
export const Check = ({ label, checked, onValue }) => html`
  <label class="check">
    <input
      type="checkbox"
      checked=${Boolean(checked)}
      onChange=${(/** @type {On<HTMLInputElement>} */ event) => onValue(event.currentTarget.checked)}
    />
    ${label}
  </label>
`;

/** It keeps what was typed, since "0." and "" are on the way to a number. @param {{label: string, value?: number | null, onValue: (value: number | null) => void, min: number, max?: number, required?: boolean}} props */
function NumberField({ label, value, onValue, ...limits }) {
  const [text, setText] = useState(String(value ?? ""));
  const input = typed((given) => {
    setText(given);
    onValue(given === "" ? null : Number(given));
  });
  return html`<${Field} label=${label}
    ><input type="number" step="any" ...${limits} value=${text} onInput=${input}
  /><//>`;
}

/** @param {Editing} props */
export const CostCap = ({ order, change }) => html`
  <${NumberField}
    label=${words.value.order.cap}
    min=${0}
    value=${order.max_cost_usd}
    onValue=${(/** @type {number | null} */ max_cost_usd) => change({ max_cost_usd })}
  />
`;

/** @param {Editing} props */
export function Bound({ order, change }) {
  const t = words.value.order;
  const bound = { ...BOUND, ...order };
  /** Rounded, or 7% would be sent as 0.07000000000000001. @param {number} number */
  const rounded = (number) => Number(number.toPrecision(12));
  /** @param {keyof typeof BOUND} key @param {number} min @param {number} max */
  const field = (key, min, max) => html`
    <${NumberField}
      label=${t.bound[key]}
      required
      min=${min}
      max=${max}
      value=${rounded(100 * bound[key])}
      onValue=${(/** @type {number | null} */ given) => change({ [key]: rounded((given ?? 0) / 100) })}
    />
  `;
  const fewest = fewestLabels(bound);
  return html`
    <div class="options">
      ${field("max_error", 0.01, 49)}${field("confidence", 50, 99.99)}${field("audit_rate", 0, 100)}
    </div>
    <small class="muted"
      >${sentences(fewest > 0 && Number.isFinite(fewest) && t.fewest(count(fewest)), t.once)}</small
    >
  `;
}

/** @param {{kind: JobKind, council?: Council, onFile: (file: File | undefined) => void}} props */
export function SheetPicker({ kind, council, onFile }) {
  const t = words.value.order;
  const options = council ? optionNames(council) : [];
  const answers = options.length ? options : ["approve", "reject"];
  const header = kind === "batch" ? "question,context" : "question,context,label";
  const blank = () => save(new Blob([`\ufeff${header}\r\n`], { type: "text/csv" }), "cases.csv");
  return html`
    <${Field} label=${t.sheet}>
      <input
        type="file"
        required
        accept=${SHEETS}
        onChange=${(/** @type {On<HTMLInputElement>} */ event) => onFile(event.currentTarget.files?.[0])}
      />
    <//>
    <div class="row spread">
      <small class="muted"
        >${sentences(t.shape, kind !== "batch" && t.labelsAre(answers.join(", ")))}</small
      >
      <button type="button" class="quiet" onClick=${blank}>${t.blank}</button>
    </div>
  `;
}

/** @param {Editing & {open: boolean}} props */
export function Columns({ order, change, open }) {
  const t = words.value.order;
  const encoding = order.encoding ?? "utf-8";
  /** An empty one is left to the server. @param {keyof typeof t.columns} key @param {string} [usual] */
  const field = (key, usual) => html`
    <${Field} label=${t.columns[key]}>
      <input
        placeholder=${usual}
        value=${order[key] ?? ""}
        onInput=${typed((name) => change({ [key]: name || undefined }))}
      />
    <//>
  `;
  return html`
    <${Fold} title=${t.otherColumns} open=${open || encoding !== "utf-8"}>
      <div class="options">
        ${field("question_column", "question")}${field("context_column", "context")}
        ${order.kind !== "batch" && field("label_column", "label")}${field("sheet")}
        <${Choice}
          label=${t.encoding}
          options=${{ ...t.encodings, [encoding]: named(t.encodings, encoding) }}
          value=${encoding}
          onValue=${(/** @type {string} */ encoding) => change({ encoding })}
        />
      </div>
    <//>
  `;
}
