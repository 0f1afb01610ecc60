import { html } from "/static/vendor/preact.js";
import { caseLink } from "../state/route.js";
import { dollars, named, when, words } from "../words/language.js";
import { Outcome } from "./badge.js";
import { Failure, Loading } from "./messages.js";

/** @param {{list: ReturnType<typeof import("./hooks.js").useCases>, empty: string}} props */
export function CaseList({ list: { cases, problem, busy, reload, more }, empty }) {
  if (problem) return html`<${Failure} problem=${problem} onRetry=${reload} />`;
  if (!cases.length) return busy ? html`<${Loading} />` : html`<p class="empty">${empty}</p>`;
  return html`
    <ul class="cases card" aria-busy=${busy}>
      ${cases.map((listed) => html`<${Row} key=${listed.case_id} listed=${listed} />`)}
    </ul>
    ${more && html`<button class="more" onClick=${more}>${words.value.history.more}</button>`}
  `;
}

/** @param {{listed: ListedCase}} props */
function Row({ listed }) {
  const t = words.value;
  const facts = [
    when(listed.timestamp),
    named(t.modes, listed.mode),
    listed.split && t.history.splits.true,
    listed.cost_usd !== null && dollars(listed.cost_usd),
  ];
  return html`
    <li>
      <a href=${caseLink(listed.case_id)}>
        <span class="question" dir="auto">${listed.question || t.turn.noQuestion}</span>
        <small class="muted">${facts.filter(Boolean).join(" · ")}</small>
        <${Outcome} status=${listed.status} verdict=${listed.verdict} />
      </a>
    </li>
  `;
}
