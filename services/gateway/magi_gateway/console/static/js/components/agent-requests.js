// What an agent asks of a person: leave to make one call, or an answer.

import { html } from "/static/vendor/preact.js";
import { answer, approve } from "../api/decisions.js";
import { caseLink } from "../state/route.js";
import { isDemo } from "../state/server.js";
import { when, words } from "../i18n/language.js";
import { Answering, WaitingCard } from "./waiting-card.js";
import { Arguments } from "./arguments.js";
import { Markdown } from "./markdown.js";

/** @param {{pending: Pending, link?: string}} props */
export function ApprovalCard({ pending, link }) {
  const t = words.value.waiting;
  const { id, ts, agent, tool, input, expires, linked_case_id: linked } = pending;
  /** @param {boolean} approved */
  const decide = (approved) => (/** @type {string} */ reason) => approve(id, approved, reason);
  const answers = [
    { label: t.approve, done: t.approved, icon: "check", look: "yes", run: decide(true) },
    { label: t.deny, done: t.denied, icon: "cross", look: "no", run: decide(false) },
  ];
  return html`
    <${WaitingCard}
      kind="approval"
      title=${t.asksToCall(agent ?? "", tool ?? "")}
      ts=${ts}
      link=${link}
    >
      <${Arguments} input=${input ?? {}} />
      ${linked && !isDemo.value && html`<a href=${caseLink(linked)}>${t.councilSplit}</a>`}
      <small class="muted">${expires ? t.bindsUntil(when(expires)) : t.binds}</small>
      <${Answering} label=${t.optionalReason} answers=${answers} />
    <//>
  `;
}

/** @param {{pending: Pending, link?: string}} props */
export function QuestionCard({ pending: { id, ts, agent, summary }, link }) {
  const t = words.value.waiting;
  const run = (/** @type {string} */ text) => answer(id, text);
  const answers = [{ label: t.answer, done: t.answered, look: "primary", needsText: true, run }];
  return html`
    <${WaitingCard} kind="question" title=${t.asks(agent ?? "")} ts=${ts} link=${link}>
      <${Markdown} text=${summary} />
      <${Answering} label=${t.yourAnswer} answers=${answers} />
    <//>
  `;
}
