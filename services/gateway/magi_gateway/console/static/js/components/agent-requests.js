// What an agent asks of a person: leave to make one call, or an answer.

import { html } from "/static/vendor/preact.js";
import { answer, approve } from "../api/decisions.js";
import { caseLink } from "../state/route.js";
import { isDemo } from "../state/server.js";
import { words } from "../i18n/language.js";
import { WaitingCard } from "./waiting-card.js";
import { Answering } from "./answering.js";
import { Arguments, spelt } from "./arguments.js";
import { Markdown } from "./markdown.js";

/** Such as `pay(to: "ann", amount: 5)`. @param {Pending} pending */
export function callOf({ tool, input }) {
  const each = Object.entries(input ?? {}).map(
    ([name, value]) => `${name}: ${JSON.stringify(value)}`,
  );
  return spelt(`${tool}(${each.join(", ")})`);
}

/** @param {CardProps & {pending: Pending}} props */
export function ApprovalCard({ pending, item, standing }) {
  const t = words.value.waiting;
  const { id, ts, agent, tool, input, expires, linked_case_id: linked } = pending;
  /** @param {boolean} approved */
  const decide = (approved) => (/** @type {string} */ reason) => approve(id, approved, reason);
  const answers = [
    {
      label: t.approve,
      done: t.approved,
      icon: "check",
      look: "yes",
      signs: true,
      run: decide(true),
    },
    { label: t.deny, done: t.denied, icon: "cross", look: "no", run: decide(false) },
  ];
  return html`
    <${WaitingCard}
      kind="approval"
      title=${t.asksToCall(agent ?? "", tool ?? "")}
      ts=${ts}
      expires=${expires}
      item=${item}
      standing=${standing}
    >
      <${Arguments} input=${input ?? {}} />
      ${linked && !isDemo.value && html`<a href=${caseLink(linked)}>${t.councilSplit}</a>`}
      <small class="muted">${t.binds}</small>
      <${Answering}
        id=${id}
        about=${callOf(pending)}
        standing=${standing}
        label=${t.optionalReason}
        answers=${answers}
      />
    <//>
  `;
}

/** @param {CardProps & {pending: Pending}} props */
export function QuestionCard({ pending: { id, ts, agent, summary, expires }, item, standing }) {
  const t = words.value.waiting;
  const run = (/** @type {string} */ text) => answer(id, text);
  const answers = [{ label: t.answer, done: t.answered, look: "primary", needsText: true, run }];
  return html`
    <${WaitingCard}
      kind="question"
      title=${t.asks(agent ?? "")}
      ts=${ts}
      expires=${expires}
      item=${item}
      standing=${standing}
    >
      <${Markdown} text=${summary} />
      <${Answering}
        id=${id}
        about=${summary}
        standing=${standing}
        label=${t.yourAnswer}
        answers=${answers}
      />
    <//>
  `;
}
