// One of the things that a case wants of a person, away from that case's page.

import { html } from "/static/vendor/preact.js";
import { getCase } from "../api/cases.js";
import { caseLink } from "../state/route.js";
import { words } from "../i18n/language.js";
import { WaitingCard } from "./waiting-card.js";
import { ApprovalCard, QuestionCard } from "./agent-requests.js";
import { Outcome } from "./badge.js";
import { useLoaded } from "./hooks.js";
import { Marking } from "./labelling.js";
import { Failure, Loading } from "./messages.js";
import { PersonRules, Sides } from "./split.js";
import { AskedTerms, Medians } from "./terms.js";

/** @type {Record<string, (props: {pending: Pending, link: string}) => unknown>} */
const CARDS = {
  approval: ApprovalCard,
  question: QuestionCard,
  split: VotedCard,
  calibration: VotedCard,
  audit: VotedCard,
};

/** A kind that is not known here still leads to its case. @param {{pending: Pending}} props */
export function PendingCard({ pending }) {
  const { kind, summary, ts, case_id } = pending;
  const link = caseLink(case_id);
  if (Object.hasOwn(CARDS, kind)) return html`<${CARDS[kind]} pending=${pending} link=${link} />`;
  return html`<${WaitingCard} kind=${kind} title=${summary} ts=${ts} link=${link} />`;
}

/** @param {{pending: Pending, link: string}} props */
function VotedCard({ pending: { kind, case_id: id, summary, ts }, link }) {
  const t = words.value.label;
  const { value: result, problem, reload } = useLoaded(() => getCase(id), [id]);
  const count = result?.final ?? result?.proposed;
  const title = result?.question.slice(0, 1000) ?? summary.split("\n")[0];
  return html`
    <${WaitingCard} kind=${kind} title=${title} ts=${ts} link=${link}>
      ${problem ? html`<${Failure} problem=${problem} onRetry=${reload} />` : !result && html`<${Loading} />`}
      ${result?.notice && html`<small class="muted">${result.notice}</small>`}
      ${count?.council && html`<${AskedTerms} terms=${count.council} />`}
      ${count && html`<${Sides} votes=${count.agent_verdicts} rubric=${count.council?.rubric} whole />`}
      ${result?.proposed && html`<${PersonRules} id=${id} proposed=${result.proposed} />`}
      ${
        kind === "audit" &&
        result?.final &&
        html`
          <${Medians} final=${result.final} />
          <div class="row">
            <${Outcome}
              status="completed"
              verdict=${result.final.verdict}
              choice=${result.final.choice}
            /><span>${t.audit}</span>
          </div>
          <${Marking} id=${id} final=${result.final} />
        `
      }
    <//>
  `;
}
