// A todo that an agent gave its owner, with the record that it is about.

import { html } from "/static/vendor/preact.js";
import { answerTodo } from "../api/inbox.js";
import { kindOf } from "../model/records.js";
import { day, words } from "../i18n/language.js";
import { WaitingCard } from "./waiting-card.js";
import { Answering } from "./answering.js";
import { Fold } from "./fold.js";
import { Markdown } from "./markdown.js";
import { RecordFields, RecordLink } from "./record.js";
import { Cause } from "./seat.js";

/** @param {CardProps & {todo: OwnersTodo, subject?: Item}} props */
export function TodoCard({ todo, subject, item, standing }) {
  const { fields } = words.value.records;
  const { title, created, detail, due, about, review, cause } = todo;
  return html`
    <${WaitingCard} kind="todo" title=${title} ts=${created} item=${item} standing=${standing}>
      ${detail && html`<${Markdown} text=${detail} />`}
      ${due && html`<small class="muted">${`${fields.due}: ${day(due, "numeric")}`}</small>`}
      ${subject ? html`<${Fold} title=${about} open=${review}><${Subject} item=${subject} /><//>` : about && html`<${RecordLink} id=${about}>${about}<//>`}
      ${cause && html`<${Cause} problem=${cause} />`}
      <${TodoAnswers} todo=${todo} standing=${standing} />
    <//>
  `;
}

/** @param {{todo: OwnersTodo, standing?: Standing}} props */
export function TodoAnswers({ todo: { id, title, review }, standing }) {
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
  return html`<${Answering}
    id=${id}
    about=${title}
    standing=${standing}
    label=${t.comment}
    answers=${answers}
  />`;
}

/** @param {{item: Item}} props */
const Subject = ({ item }) => html`
  <${RecordLink} id=${item.id}>${item.title}<//>
  <${RecordFields} kind=${kindOf(item.id)} item=${item} />
`;
