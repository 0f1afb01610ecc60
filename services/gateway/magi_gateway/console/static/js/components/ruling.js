// The final card.

import { html } from "/static/vendor/preact.js";
import { optionsOf } from "../model/ballot.js";
import { seatOf } from "../model/turn.js";
import { en } from "../i18n/en.js";
import { count, decimal, dollars, named, words } from "../i18n/language.js";
import { lookOf } from "./badge.js";
import { Panel } from "./panel.js";
import { CitedPrecedents } from "./precedents.js";
import { Medians } from "./terms.js";
import { sideOf } from "./vote.js";

/** @param {{final: Final, usage: Usage | null, children?: Children}} props */
export function Ruling({ final, usage, children }) {
  const t = words.value;

  const plates = [
    ...final.agent_verdicts.map((vote) => ({
      ...seatOf(vote.agent_name),
      text: typeof vote.score === "number" ? decimal(vote.score) : sideOf(vote),
      tone: vote.choice && vote.choice !== final.choice ? "plain" : lookOf(vote.verdict).tone,
    })),
    ...(final.not_cast ?? []).map((name) => ({
      ...seatOf(name),
      text: t.seat.noVote,
      tone: "absent",
    })),
    ...(final.not_asked ?? []).map((name) => ({
      ...seatOf(name),
      text: t.seat.notAsked,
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
            ${final.choice ? html`<span dir="auto">${final.choice}</span>` : html`<span lang="en">${named(en.rulings, final.verdict)}</span>`}
          </h3>
          ${plates.length > 0 && html`<${Tally} final=${final} />`}
        </div>
        ${["person", "expiry"].includes(final.decided_by) && html`<p class="ruled-by">${ruledBy(final)}</p>`}
        ${final.decided_by === "precedent" && html`<p class="ruled-by">${t.precedents.ruled}</p>`}
        <${Medians} final=${final} />
        <${Summary} final=${final} />
        <${CitedPrecedents} final=${final} />
        <${Proceedings} final=${final} />
        <div class="row spread">${usage && html`<${Cost} usage=${usage} />`}${children}</div>
      </div>
    </div>
  `;
}

/** @param {Final} final */
function ruledBy({ by, council_verdict: verdict, council_choice: choice }) {
  const t = words.value;
  const counted = choice ?? named(t.rulings, verdict ?? "held");
  return by ? t.ruling.ruledBy(by, counted) : t.ruling.expired(counted);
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

/** The figures that a ruling rests on, for its kind of ballot. @param {Final} final @returns {{figure: number, name: string, keyword: string}[]} */
function figuresOf(final) {
  const t = words.value;
  const { vote_count, choice_count, score, council } = final;
  const sides = Object.entries(vote_count).map(([keyword, figure]) => ({
    figure,
    name: named(t.votes, keyword),
    keyword,
  }));
  const abstained = sides.filter(({ keyword, figure }) => keyword === "abstain" && figure);
  if (optionsOf(final).length) {
    const chosen = Object.entries(choice_count ?? {}).map(([name, figure]) => ({
      figure,
      name,
      keyword: name === final.choice ? "chosen" : "",
    }));
    return [...chosen.sort((a, b) => b.figure - a.figure), ...abstained];
  }
  if (typeof score !== "number" || !council?.pass_mark) return sides;
  return [
    {
      figure: score,
      name: t.ballot.score,
      keyword: score >= council.pass_mark ? "approve" : "reject",
    },
    { figure: council.pass_mark, name: t.ballot.mark, keyword: "" },
    ...abstained,
  ];
}

/** @param {{final: Final}} props */
const Tally = ({ final }) => html`
  <ul class="tally">
    ${figuresOf(final).map(
      ({ figure, name, keyword }) => html`
        <li data-tone=${figure ? lookOf(keyword).tone : "plain"}>
          <b>${decimal(figure)}</b><span dir="auto">${name}</span>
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
