// The final card.

import { html } from "/static/vendor/preact.js";
import { dissent, voter } from "../turn.js";
import { en } from "../words/en.js";
import { count, dollars, named, words } from "../words/language.js";
import { lookOf } from "./badge.js";
import { Panel } from "./panel.js";

/** @param {{final: Final, usage: Usage | null, children?: Children}} props */
export function Ruling({ final, usage, children }) {
  const t = words.value;
  const against = dissent(final);
  const plates = final.agent_verdicts.map((vote) => ({
    name: voter(vote),
    text: named(t.votes, vote.verdict),
    tone: lookOf(vote.verdict).tone,
  }));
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
        <p class="verbatim">${final.summary}</p>
        ${against.length > 0 && html`<${Dissent} votes=${against} />`}
        <div class="row spread">${usage && html`<${Cost} usage=${usage} />`}${children}</div>
      </div>
    </div>
  `;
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

/** @param {{votes: Vote[]}} props */
const Dissent = ({ votes }) => html`
  <div class="dissent">
    <h4>${words.value.ruling.dissent}</h4>
    ${votes.map(
      (vote) => html`
        <p data-agent=${voter(vote)}><b>${vote.agent_name}</b><span>${vote.reasoning}</span></p>
      `,
    )}
  </div>
`;

/** @param {{usage: Usage}} props */
export function Cost({ usage: { cost_usd, input_tokens, output_tokens } }) {
  const t = words.value.ruling;
  const price = cost_usd === null ? t.costUnknown : `${t.cost} ${dollars(cost_usd)}`;
  return html`<small class="cost"
    >${`${price} · ${t.tokens(count(input_tokens + output_tokens))}`}</small
  >`;
}
