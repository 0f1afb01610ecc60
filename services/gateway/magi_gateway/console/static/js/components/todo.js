// A todo that an agent gave its owner, with the record that it is about.

import { html } from "/static/vendor/preact.js";
import { answerTodo, getRecord } from "../api/inbox.js";
import { kindOf } from "../model/records.js";
import { day, words } from "../i18n/language.js";
import { Answering, WaitingCard } from "./waiting-card.js";
import { Fold } from "./fold.js";
import { useLoaded } from "./hooks.js";
import { Markdown } from "./markdown.js";
import { Failure, Loading } from "./messages.js";
import { RecordFields, RecordLink } from "./record.js";
import { Cause } from "./seat.js";

/** @param {{todo: OwnersTodo, link?: string}} props */
export function TodoCard({ todo, link }) {
  const { fields } = words.value.records;
  const { title, created, detail, due, about, review, cause } = todo;
  return html`
    <${WaitingCard} kind="todo" title=${title} ts=${created} link=${link}>
      ${detail && html`<${Markdown} text=${detail} />`}
      ${due && html`<small class="muted">${`${fields.due}: ${day(due, "numeric")}`}</small>`}
      ${about && html`<${Fold} title=${about} open=${review}><${Subject} id=${about} /><//>`}
      ${cause && html`<${Cause} problem=${cause} />`}
      <${TodoAnswers} todo=${todo} />
    <//>
  `;
}

/** @param {{todo: OwnersTodo}} props */
export function TodoAnswers({ todo: { id, review } }) {
  const t = words.value.waiting;
  /** @param {string} action */
  const say = (action) => (/** @type {string} */ comment) => answerTodo(id, action, comment);
  const answers = review
    ? [
        { label: t.approve, done: t.approved, icon: "check", look: "yes", run: say("approve") },
        { label: t.reject, done: t.rejected, icon: "cross", look: "no", run: say("reject") },
        {
          label: t.sendBack,
          done: t.sentBack,
          icon: "turn",
          needsText: true,
          run: say("send_back"),
        },
      ]
    : [{ label: t.done, done: t.done, icon: "check", run: say("done") }];
  return html`<${Answering} label=${t.comment} answers=${answers} />`;
}

/** @param {{id: string}} props */
function Subject({ id }) {
  const { value: item, problem, reload } = useLoaded(() => getRecord(kindOf(id), id), [id]);
  if (problem) return html`<${Failure} problem=${problem} onRetry=${reload} />`;
  if (!item) return html`<${Loading} />`;
  return html`
    <${RecordLink} id=${id}>${item.title}<//>
    <${RecordFields} kind=${kindOf(id)} item=${item} />
  `;
}
