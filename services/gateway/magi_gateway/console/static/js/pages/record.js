// One record, to read or edit, and the records that are about it.

import { html, useState } from "/static/vendor/preact.js";
import { problemOf, Refusal } from "../api/http.js";
import { addRecord, deleteRecord, editRecord, getRecord, listRecords } from "../api/inbox.js";
import { clashes } from "../model/record-form.js";
import { KINDS } from "../model/records.js";
import { Action } from "../components/action.js";
import { useLoaded, useTitle } from "../components/hooks.js";
import { Markdown } from "../components/markdown.js";
import { Failure, Loading } from "../components/messages.js";
import { RecordForm } from "../components/record-form.js";
import { RecordFields, RecordRow, spelt, Status } from "../components/record.js";
import { Reroute, RouteCard } from "../components/route.js";
import { Cause } from "../components/seat.js";
import { TodoAnswers } from "../components/todo.js";
import { waitingCount } from "../state/waiting.js";
import { succeed } from "../state/notices.js";
import { mayControl } from "../state/permissions.js";
import { caseLink, go, recordLink } from "../state/route.js";
import { count, named, sentences, when, words } from "../i18n/language.js";

const POLL_MS = 3000;

/** @param {Item} item */
const hasRouteCard = ({ status, owner }) => status === "awaiting_confirmation" && mayControl(owner);

/** @param {{kind: string, children: Children}} props */
const Frame = ({ kind, children }) => html`
  <div class="page">
    <a class="back" href=${recordLink(kind)}>${named(words.value.records.kinds, kind)}</a>
    ${children}
  </div>
`;

/** @param {{kind: string}} props */
export function NewRecordPage({ kind }) {
  const t = words.value.records;
  useTitle(t.new);
  /** @param {object} fields */
  const save = async (fields) =>
    go(recordLink(kind, (await addRecord(kind, fields)).id), "replaceState");
  return html`
    <${Frame} kind=${kind}>
      <h1>${t.new}</h1>
      <div class="record card">
        <${RecordForm}
          kind=${KINDS[kind]}
          item=${{}}
          onSave=${save}
          onCancel=${() => go(recordLink(kind))}
        />
      </div>
    <//>
  `;
}

/** @param {{kind: string, id: string}} props */
export function RecordPage({ kind, id }) {
  const { records: t, turn } = words.value;
  const load = () => getRecord(kind, id);
  const { value: item, problem, reload } = useLoaded(load, [waitingCount.value], POLL_MS);
  // The version that the form was filled from, so that a change made meanwhile is not overwritten.
  const [edited, setEdited] = useState(/** @type {Item | null} */ (null));
  const related = useRelated(kind, id);
  useTitle(item?.title);
  const failure = problem && html`<${Failure} problem=${problem} onRetry=${reload} />`;
  if (!item) return html`<${Frame} kind=${kind}>${failure || html`<${Loading} />`}<//>`;

  /** @param {object} changes */
  async function save(changes) {
    try {
      if (Object.keys(changes).length)
        await editRecord(kind, id, { ...changes, version: edited?.version });
    } catch (error) {
      if (problemOf(error).code !== "conflict") throw error;
      const latest = await load();
      const theirs = clashes(changes, edited ?? {}, latest).map(([name, value]) =>
        t.theirs(named(t.fields, name), spelt(KINDS[kind]?.fields[name], value ?? "–")),
      );
      setEdited(edited && { ...edited, version: latest.version });
      throw new Refusal({
        code: "conflict",
        message: sentences(t.overtaken(latest.by), ...theirs),
      });
    }
    await reload();
    setEdited(null);
    succeed(t.saved);
  }
  const controls = mayControl(item.owner);
  const erase = () => deleteRecord(kind, id).then(() => go(recordLink(kind), "replaceState"));
  const confirm = {
    title: t.deleteTitle,
    warning: sentences(t.deleteWarning, ...aftermath(related)),
  };

  return html`
    <${Frame} kind=${kind}>
      ${failure}
      <h1 dir="auto">${item.title}</h1>
      <div class="row">
        <${Status} item=${item} />
        <small class="muted">${[item.id, when(item.updated), item.by].join(" · ")}</small>
        <div class="row end">
          ${item.case_id && html`<a class="button quiet" href=${caseLink(item.case_id)}>${t.itsCase}</a>`}
          ${controls && html`<${Action} look="quiet" label=${turn.delete} confirm=${confirm} run=${erase} />`}
          ${controls && !edited && html`<button onClick=${() => setEdited(item)}>${t.edit}</button>`}
        </div>
      </div>
      <div class="record card">
        ${
          edited
            ? html`<${RecordForm}
                kind=${KINDS[kind]}
                item=${edited}
                onSave=${save}
                onCancel=${() => setEdited(null)}
              />`
            : html`<${RecordFields} kind=${kind} item=${item} /><${Handling} item=${item} />`
        }
      </div>
      ${hasRouteCard(item) && html`<${RouteCard} input=${item} />`}
      ${kind === "inputs" && html`<${Reroute} input=${item} onSent=${reload} />`}
      ${related.map((list) => html`<${Related} key=${list.kind} ...${list} />`)}
    <//>
  `;
}

/** Of an input or a todo: what a person said, and what came of it. @param {{item: Item & Partial<Input & OwnersTodo>}} props */
function Handling({ item }) {
  const { fields, itsWork } = words.value.records;
  const { content, comment, response, cause, handed_as } = item;
  const told = [
    [fields.content, content && html`<p class="verbatim">${content}</p>`],
    [fields.comment, comment && html`<p class="verbatim">${comment}</p>`],
    [fields.response, response && html`<${Markdown} text=${response} />`],
  ].filter(([, said]) => said);
  return html`
    <dl class="record-fields">
      ${told.map(
        ([name, said]) =>
          html`<div data-wide="true">
            <dt>${name}</dt>
            <dd dir="auto">${said}</dd>
          </div>`,
      )}
    </dl>
    ${cause && !hasRouteCard(item) && html`<${Cause} problem=${cause} />`}
    ${handed_as && handed_as !== item.case_id && html`<a href=${caseLink(handed_as)}>${itsWork}</a>`}
    ${item.kind === "todo" && item.status === "open" && mayControl(item.owner) && html`<${TodoAnswers} todo=${item} />`}
  `;
}

/** @typedef {{kind: string, items: Item[]}} RelatedList */

/** The records that are about this one. @param {string} kind @param {string} about @returns {RelatedList[]} */
function useRelated(kind, about) {
  const kinds = KINDS[kind]?.related ?? [];
  const list = async (/** @type {string} */ kind) => ({
    ...(await listRecords(kind, { about, limit: "200" })),
    kind,
  });
  const { value = [] } = useLoaded(() => Promise.all(kinds.map(list)), [], kinds.length && POLL_MS);
  return value.filter(({ items }) => items.length);
}

/** What becomes of them if it is deleted. @param {RelatedList[]} related */
function aftermath(related) {
  const t = words.value.records;
  const goes = (/** @type {Item} */ item) => item.review && item.status === "open";
  const staying = related.flatMap(({ kind, items }) => {
    const many = items.filter((item) => !goes(item)).length;
    return many ? [`${named(t.kinds, kind)} (${count(many)})`] : [];
  });
  return [
    related.some(({ items }) => items.some(goes)) && t.reviewGoes,
    staying.length > 0 && t.stay(staying.join(", ")),
  ];
}

/** @param {RelatedList} props */
const Related = ({ kind, items }) => html`
  <h2>${named(words.value.records.kinds, kind)}</h2>
  <ul class="rows card">
    ${items.toReversed().map((item) => html`<${RecordRow} key=${item.id} kind=${kind} item=${item} />`)}
  </ul>
`;
