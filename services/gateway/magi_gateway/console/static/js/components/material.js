// What a case judged, which is text or any other JSON, and the metadata that came with it.

import { html } from "/static/vendor/preact.js";
import { pageLink } from "../state/route.js";
import { isDemo } from "../state/server.js";
import { words } from "../i18n/language.js";
import { Fold } from "./fold.js";

// Past these, an element for each value would be slow to draw, or too narrow to read.
const MOST_VALUES = 5000;
const MOST_LEVELS = 4;

/** @param {{context: unknown}} props */
export function Material({ context }) {
  if (context === undefined || context === null) return null;
  return html` <${Fold} title=${words.value.composer.context}><${Whole} value=${context} /><//> `;
}

/** @param {{value: unknown}} props */
export function Whole({ value }) {
  if (typeof value === "string") return html`<pre class="material" tabindex="0">${value}</pre>`;
  let values = 0;
  const json = JSON.stringify(value, (_, each) => (values++, each));
  return html`
    <div class="material" tabindex="0">
      ${values > MOST_VALUES ? html`<pre>${json}</pre>` : html`<${Value} value=${value} level=${0} />`}
    </div>
  `;
}

/** Text is shown as it reads, with its line breaks and no escapes. @param {{value: unknown, level: number}} props @returns {Children} */
function Value({ value, level }) {
  if (typeof value === "string" && value) return html`<pre dir="auto">${value}</pre>`;
  const nested = typeof value === "object" && value && !JSON.isRawJSON?.(value);
  const entries = nested && level < MOST_LEVELS ? Object.entries(value) : [];
  if (!entries.length) return html`<pre class="literal">${JSON.stringify(value, null, 2)}</pre>`;
  /** @param {unknown} each */
  const inner = (each) => html`<${Value} value=${each} level=${level + 1} />`;
  return Array.isArray(value)
    ? html`<ol>
        ${value.map((each) => html`<li>${inner(each)}</li>`)}
      </ol>`
    : html`<dl>
        ${entries.map(
          ([name, each]) =>
            html`<div>
              <dt>${name}</dt>
              <dd>${inner(each)}</dd>
            </div>`,
        )}
      </dl>`;
}

/** @param {Record<string, string>} [metadata] */
export const pairsOf = (metadata = {}) => Object.entries(metadata).map((pair) => pair.join("="));

/** Each pair leads to the other cases that have it. @param {{metadata: Record<string, string>}} props */
export function Metadata({ metadata }) {
  const pairs = pairsOf(metadata);
  if (!pairs.length) return null;
  return html`
    <ul class="tags" aria-label=${words.value.history.metadata}>
      ${pairs.map((pair) => html`<li class="tag">${isDemo.value ? pair : html`<a href=${pageLink("history", { metadata: pair })}>${pair}</a>`}</li>`)}
    </ul>
  `;
}
