// The final card.

import { html } from "/static/vendor/preact.js";
import { seatOf } from "../model/turn.js";
import { en } from "../i18n/en.js";
import { count, dollars, named, words } from "../i18n/language.js";
import { lookOf } from "./badge.js";
import { Panel } from "./panel.js";

/** @param {{final: Final, usage: Usage | null, children?: Children}} props */
export function Ruling({ final, usage, children }) {
  const t = words.value;

  const plates = [
    ...final.agent_verdicts.map((vote) => ({
      ...seatOf(vote.agent_name),
      text: named(t.votes, vote.verdict),
      tone: lookOf(vote.verdict).tone,
    })),
    ...(final.not_cast ?? []).map((name) => ({
      ...seatOf(name),
      text: t.seat.noVote,
      tone: "absent",
    })),
  ];
  return html`
    <div class="ruling card" data-tone=${lookOf(final.verdict).tone}>
      <${Panel} plates=${plates} />
      <div class="finding">
        <div class="headline">
          <h3>
            <span class="seal" lang="ja">${final.label}</span>
            <span lang="en">${named(en.rulings, final.verdict)}</span>
          </h3>
          <${Tally} votes=${final.vote_count} />
        </div>
        ${final.decided_by === "person" && html`<p class="ruled-by">${ruledBy(final)}</p>`}
        <${Summary} final=${final} />
        <${Proceedings} final=${final} />
        <div class="row spread">${usage && html`<${Cost} usage=${usage} />`}${children}</div>
      </div>
    </div>
  `;
}

/** @param {Final} final */
function ruledBy({ by, council_verdict: verdict }) {
  const t = words.value;
  return t.ruling.ruledBy(by ?? "", named(t.rulings, verdict ?? "held"));
}

/** How the council sat, where that is not the usual way. @param {{final: Final}} props */
function Proceedings({ final: { council, rounds = 1, changed = [], not_cast = [] } }) {
  const t = words.value.ruling;
  const facts = [
    council && council.name !== "default" && t.council(council.name),
    rounds > 1 && t.rounds(rounds),
    rounds > 1 && (changed.length ? t.changed(changed.join(", ")) : t.noneChanged),
    not_cast.length > 0 && t.notCast(not_cast.join(", ")),
  ].filter(Boolean);
  return facts.length > 0 && html`<p class="proceedings">${facts.join(" · ")}</p>`;
}

/** @param {{votes: Final["vote_count"]}} props */
const Tally = ({ votes }) => html`
  <ul class="tally">
    ${Object.entries(votes).map(
      ([verdict, number]) => html`
        <li data-tone=${number ? lookOf(verdict).tone : "plain"}>
          <b>${number}</b><span>${named(words.value.votes, verdict)}</span>
        </li>
      `,
    )}
  </ul>
`;

/** The summary includes the dissent. A line that quotes a seat is marked as that seat's. @param {{final: Final}} props */
function Summary({ final }) {
  const seats = final.agent_verdicts.map((vote) => seatOf(vote.agent_name));
  return final.summary.split("\n").map((line) => {
    const lead = line.match(/^.*?[:：]/)?.[0] ?? line;
    const seat = seats.find(({ name }) => lead.includes(name));
    if (!seat) return html`<p>${line}</p>`;
    return html`<p class="quote" data-agent=${seat.agent}>
      <b>${lead}</b>${line.slice(lead.length)}
    </p>`;
  });
}

/** @param {{usage: Usage}} props */
export function Cost({ usage: { cost_usd, input_tokens, output_tokens } }) {
  const t = words.value.ruling;
  const tokens = input_tokens + output_tokens;
  if (!tokens) return null;
  const price = cost_usd === null ? t.costUnknown : `${t.cost} ${dollars(cost_usd)}`;
  return html`<small class="cost">${`${price} · ${t.tokens(count(tokens))}`}</small>`;
}
