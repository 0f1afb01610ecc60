import { html } from "/static/vendor/preact.js";
import { words } from "../i18n/language.js";
import { Action } from "./action.js";

const FORMATS = [
  { format: "markdown", label: "Markdown", suffix: "md" },
  { format: "json", label: "JSON", suffix: "json" },
  { format: "csv", label: "CSV", suffix: "csv" },
];

/** A plain link could not carry the key. @param {{name: string, fetchAs: (format: string) => Promise<Blob>, children?: Children}} props */
export const Export = ({ name, fetchAs, children }) => html`
  <div class="export" role="group" aria-label=${words.value.turn.export}>
    <span aria-hidden="true">${words.value.turn.export}</span>
    ${FORMATS.map(({ format, label, suffix }) => {
      const run = async () => save(await fetchAs(format), `${name}.${suffix}`);
      return html`<${Action} look="quiet" label=${label} run=${run} />`;
    })}
    ${children}
  </div>
`;

const SHEETS = { csv: "CSV", xlsx: "Excel", jsonl: "JSON Lines" };

/** @param {{label: string, name: string, fetchAs: (format: string) => Promise<Blob>}} props */
export const SheetDownload = ({ label, name, fetchAs }) => html`
  <div class="row" role="group" aria-label=${label}>
    <small class="muted" aria-hidden="true">${label}</small>
    ${Object.entries(SHEETS).map(([format, text]) => {
      const run = async () => save(await fetchAs(format), `${name}.${format}`);
      return html`<${Action} icon="save" label=${text} run=${run} />`;
    })}
  </div>
`;

/** @param {Blob} blob @param {string} download */
export function save(blob, download) {
  const href = URL.createObjectURL(blob);
  Object.assign(document.createElement("a"), { href, download }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
