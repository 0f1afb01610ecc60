// One of the things that wait for a person, away from its case's page.

import { html } from "/static/vendor/preact.js";
import { isMarkable, isWaiting } from "../model/waiting.js";
import { ticked, toggle } from "../state/waiting.js";
import { words } from "../i18n/language.js";
import { WaitingCard } from "./waiting-card.js";
import { ApprovalCard, QuestionCard } from "./agent-requests.js";
import { Answering } from "./answering.js";
import { Outcome } from "./badge.js";
import { Marking } from "./labelling.js";
import { RouteCard } from "./route.js";
import { PersonRules, Sides } from "./split.js";
import { AskedTerms, Medians } from "./terms.js";
import { TodoCard } from "./todo.js";

/** @param {{card: Card}} props */
export function PendingCard({ card }) {
  const { item, standing, result, subject } = card;
  const shared = { item, standing };
  switch (item.kind) {
    case "approval":
      return html`<${ApprovalCard} pending=${item} ...${shared} />`;
    case "question":
      return html`<${QuestionCard} pending=${item} ...${shared} />`;
    case "route":
      return html`<${RouteCard} input=${item.record} ...${shared} />`;
    case "todo":
      return html`<${TodoCard} todo=${item.record} subject=${subject} ...${shared} />`;
  }
  const voted = result?.proposed ?? result?.final;
  if (voted) return html`<${VotedCard} card=${card} voted=${voted} />`;
  // Its case could not be read, or its kind is not known here. It still leads to the case.
  return html`
    <${WaitingCard} ...${item} title=${item.summary} ...${shared}>
      <${Answering} id=${item.id} about="" standing=${standing} answers=${[]} />
    <//>
  `;
}

/** @param {{card: Card, voted: Final}} props */
function VotedCard({ card, voted }) {
  const { item, standing, result } = card;
  const { kind, case_id: id, question } = item;
  const t = words.value;
  const tick =
    isMarkable(card) &&
    html`<input
      type="checkbox"
      aria-label=${t.list.tick}
      checked=${isWaiting(card) && ticked.value.includes(card.key)}
      disabled=${!isWaiting(card)}
      onChange=${() => toggle(card.key)}
    />`;
  const answering = { id, about: question, standing };
  return html`
    <${WaitingCard} ...${item} title=${question} item=${item} standing=${standing} tick=${tick}>
      ${result?.notice && html`<small class="muted">${result.notice}</small>`}
      ${voted.council && html`<${AskedTerms} terms=${voted.council} />`}
      <${Sides} votes=${voted.agent_verdicts} rubric=${voted.council?.rubric} whole />
      ${
        kind === "audit"
          ? html`
              <${Medians} final=${voted} />
              <div class="row">
                <${Outcome} status="completed" verdict=${voted.verdict} choice=${voted.choice} />
                <span>${t.label.audit}</span>
              </div>
              <${Marking} ...${answering} final=${voted} />
            `
          : html`<${PersonRules} ...${answering} proposed=${voted} />`
      }
    <//>
  `;
}
