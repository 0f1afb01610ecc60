import { html } from "/static/vendor/preact.js";
import { caseLink } from "../state/route.js";
import { dollars, named, when, words } from "../i18n/language.js";
import { Outcome } from "./badge.js";
import { pairsOf } from "./material.js";
import { OverruledBadge } from "./overruling.js";
import { Paged } from "./paged.js";

/** @param {{list: import("./paged.js").List<ListedCase>, empty: string}} props */
export const CaseList = ({ list, empty }) => html`
  <${Paged} list=${list} empty=${empty}>
    ${list.items.map((listed) => html`<${Row} key=${listed.case_id} listed=${listed} />`)}
  <//>
`;

/** @param {ListedCase} listed */
function statusOf({ status, waits_for: wait }) {
  if (!wait || wait === "case") return status;
  return wait === "paused" ? "paused" : "waiting";
}

/** @param {{listed: ListedCase}} props */
function Row({ listed }) {
  const t = words.value;
  const facts = [
    when(listed.timestamp),
    named(t.modes, listed.mode),
    listed.council && t.ruling.council(listed.council),
    listed.decided_by === "precedent" && t.shares.deciders.precedent,
    listed.split && t.history.splits.true,
    listed.cost_usd !== null && dollars(listed.cost_usd),
  ];
  const tags = pairsOf(listed.metadata).map((pair) => html`<span class="tag">${pair}</span>`);
  return html`
    <li>
      <a href=${caseLink(listed.case_id)}>
        <span class="question" dir="auto">${listed.question || t.turn.noQuestion}</span>
        <small class="muted">${facts.filter(Boolean).join(" · ")}</small>
        ${listed.overruled_to ? html`<${OverruledBadge} answer=${listed.overruled_to} chooses=${Boolean(listed.choice) || !["approve", "reject"].includes(listed.overruled_to)} />` : html`<${Outcome} status=${statusOf(listed)} verdict=${listed.verdict} choice=${listed.choice} />`}
        ${tags.length > 0 && html`<span class="tags">${tags}</span>`}
      </a>
    </li>
  `;
}
