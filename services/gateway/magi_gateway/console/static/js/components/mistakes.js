// The cases that a council did not get right, with each seat's reason.

import { html, useState } from "/static/vendor/preact.js";
import { seatOf } from "../model/turn.js";
import { caseLink } from "../state/route.js";
import { count, words } from "../i18n/language.js";
import { AnswerBadge } from "./badge.js";
import { Section } from "./section.js";

const AT_ONCE = 20;

/** @param {{mistakes: Mistake[], chooses: boolean}} props */
export function Mistakes({ mistakes, chooses }) {
  const { report: t, history } = words.value;
  const [shown, setShown] = useState(AT_ONCE);
  return html`
    <${Section} title=${t.mistakes(count(mistakes.length))}>
      ${
        mistakes.length
          ? html`<ul class="past-cases">
              ${mistakes.slice(0, shown).map((mistake) => html`<${Missed} mistake=${mistake} chooses=${chooses} />`)}
            </ul>`
          : html`<p class="muted">${t.noMistakes}</p>`
      }
      ${shown < mistakes.length && html`<button class="more" onClick=${() => setShown(shown + AT_ONCE)}>${history.more}</button>`}
    <//>
  `;
}

/** @param {{mistake: Mistake, chooses: boolean}} props */
function Missed({ mistake: { row, case_id, question, label, verdict, seats }, chooses }) {
  const { report: t, waiting } = words.value;
  return html`
    <li>
      <b dir="auto">${question}</b>
      <div class="row">
        <span>${t.label} <${AnswerBadge} answer=${label} chooses=${chooses} /></span>
        <span>${t.ruled} <${AnswerBadge} answer=${verdict} chooses=${chooses} /></span>
        ${row !== null && html`<small class="muted">${t.row(String(row))}</small>`}
        ${case_id && html`<a class="end" href=${caseLink(case_id)}>${waiting.openCase}</a>`}
      </div>
      ${seats.map(
        ({ name, vote, reason }) => html`
          <p class="reason" data-agent=${seatOf(name).agent}>
            <b>${name}</b>
            <${AnswerBadge} answer=${vote} chooses=${chooses && vote !== "abstain"} />
            <span dir="auto">${reason}</span>
          </p>
        `,
      )}
    </li>
  `;
}
