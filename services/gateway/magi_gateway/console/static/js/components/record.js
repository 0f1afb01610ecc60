// A record as it is read: in a list, and in full.

import { html } from "/static/vendor/preact.js";
import { orNull } from "../api/http.js";
import { getRecord } from "../api/inbox.js";
import { KINDS, kindOf } from "../model/records.js";
import { recordLink } from "../state/route.js";
import { count, day, named, when, words } from "../i18n/language.js";
import { Badge } from "./badge.js";
import { useLoaded } from "./hooks.js";
import { Markdown } from "./markdown.js";

/** @param {{id: string, children?: Children}} props */
export const RecordLink = ({ id, children }) =>
  html`<a href=${recordLink(kindOf(id), id)} dir="auto">${children ?? id}</a>`;

/** What to call each of these records: its title or, until that is known, its id. @param {unknown[]} given */
export function useTitles(given) {
  const ids = [...new Set(given.filter((id) => typeof id === "string"))];
  const find = (/** @type {string} */ id) => orNull(getRecord(kindOf(id), id));
  const load = async () =>
    new Map(await Promise.all(ids.map(async (id) => /** @type {const} */ ([id, await find(id)]))));
  const { value: found } = useLoaded(load, [String(ids)]);
  return (/** @type {string} */ id) =>
    found?.get(id) === null ? words.value.records.deleted(id) : (found?.get(id)?.title ?? id);
}

/** @param {{id: string}} props */
const TitledLink = ({ id }) => html`<${RecordLink} id=${id}>${useTitles([id])(id)}<//>`;

/** @param {RecordKind | undefined} kind @param {string} name */
export function labelOf(kind, name) {
  const t = words.value.records;
  return name === "about" && kind?.about ? named(t.aboutOne, kind.about) : named(t.fields, name);
}

/** @param {{item: Item}} props */
export function Status({ item: { status } }) {
  return html`<${Badge} keyword=${status}>${named(words.value.records.statuses, status)}<//>`;
}

/** A value on one line. @param {FieldKind | undefined} field @param {unknown} value */
export function spelt(field, value) {
  if (field === "date") return day(String(value), "numeric");
  if (field === "number") return count(Number(value));
  if (typeof field === "object") return named(words.value.records.choices, String(value));
  return Array.isArray(value) ? value.join(", ") : String(value);
}

/** A list or a group is filled if any of its parts is. @param {unknown} value @returns {boolean} */
const isFilled = (value) =>
  value instanceof Object ? Object.values(value).some(isFilled) : (value ?? "") !== "";

/** Without `titleOf`, it does not say what it is about. @param {{kind: string, item: Item, titleOf?: (id: string) => string}} props */
export function RecordRow({ kind, item, titleOf }) {
  const { fields = {}, facts = [] } = KINDS[kind] ?? {};
  const shown = facts.flatMap((name) => {
    if (!isFilled(item[name])) return [];
    const told = name === "about" ? titleOf?.(String(item.about)) : spelt(fields[name], item[name]);
    return told ? [`${labelOf(KINDS[kind], name)}: ${told}`] : [];
  });
  return html`
    <li>
      <a href=${recordLink(kind, item.id)}>
        <span class="question" dir="auto">${item.title}</span>
        <small class="muted">${[when(item.updated), ...shown].join(" · ")}</small>
        <${Status} item=${item} />
      </a>
    </li>
  `;
}

/** @param {{kind: string, item: Item}} props */
export function RecordFields({ kind, item }) {
  const filled = Object.entries(KINDS[kind]?.fields ?? {}).filter(
    // What is still unknown of a lead is worth seeing.
    ([name]) => name === "meddic" || isFilled(item[name]),
  );
  return html`
    <dl class="record-fields">
      ${filled.map(
        ([name, field]) => html`
          <div data-wide=${isWide(field)}>
            <dt>${labelOf(KINDS[kind], name)}</dt>
            <dd dir="auto"><${Value} field=${field} value=${item[name]} /></dd>
          </div>
        `,
      )}
    </dl>
  `;
}

/** @param {FieldKind} field */
export const isWide = (field) =>
  typeof field === "object" ? "parts" in field : ["prose", "lines", "ids"].includes(field);

/** @param {{field: FieldKind, value: any}} props */
function Value({ field, value }) {
  const t = words.value.records;
  if (field === "prose") return html`<${Markdown} text=${value} />`;
  if (field === "id") return html`<${TitledLink} id=${value} />`;
  if (field === "lines" || field === "ids") {
    /** @param {string} line */
    const row = (line) =>
      html`<li>${field === "ids" ? html`<${TitledLink} id=${line} />` : line}</li>`;
    return html`<ul>
      ${value.map(row)}
    </ul>`;
  }
  if (typeof field !== "object" || !("parts" in field)) return spelt(field, value);
  return html`
    <dl class="record-fields parts">
      ${field.parts.map(
        (part) => html`
          <div>
            <dt>${named(t.fields, part)}</dt>
            <dd>${value[part] ?? html`<${Badge} keyword="abstain">${t.unknown}<//>`}</dd>
          </div>
        `,
      )}
    </dl>
  `;
}
