// A ruling that the council left to a person, with each side's reasons.

import { html } from "/static/vendor/preact.js";
import { rule } from "../api/decisions.js";
import { seatOf } from "../model/turn.js";
import { named, percent, words } from "../i18n/language.js";
import { Answering } from "./waiting-card.js";
import { Badge } from "./badge.js";

/** @param {{votes: Vote[]}} props */
export function Sides({ votes }) {
  const t = words.value;
  const verdicts = new Set(["approve", "reject", ...votes.map(({ verdict }) => verdict)]);
  return html`
    <div class="sides">
      ${[...verdicts].map((verdict) => {
        const side = votes.filter((vote) => vote.verdict === verdict);
        return (
          side.length > 0 &&
          html`
            <div class="side">
              <${Badge} keyword=${verdict}>${`${named(t.votes, verdict)} · ${side.length}`}<//>
              ${side.map((vote) => html`<${Reason} vote=${vote} />`)}
            </div>
          `
        );
      })}
    </div>
  `;
}

/** @param {{vote: Vote}} props */
const Reason = ({ vote }) => html`
  <div class="quote" data-agent=${seatOf(vote.agent_name).agent}>
    <div class="row">
      <b>${vote.agent_name}</b>
      ${
        vote.confidence !== null &&
        html`<small class="muted"
          >${`${words.value.seat.confidence} ${percent(vote.confidence)}`}</small
        >`
      }
    </div>
    <p class="verbatim" dir="auto">${vote.reasoning}</p>
  </div>
`;

/** @param {{id: string, proposed: Final | null}} props */
export function PersonRules({ id, proposed }) {
  const { waiting: t, rulings } = words.value;
  /** @param {Side} side */
  const ruling = (side) => ({
    done: t.ruled,
    needsText: true,
    run: (/** @type {string} */ reason) => rule(id, side, reason),
  });
  const answers = [
    { ...ruling("approve"), label: t.approve, icon: "check", look: "yes" },
    { ...ruling("reject"), label: t.reject, icon: "cross", look: "no" },
  ];
  return html`
    ${proposed && html`<small class="muted">${t.proposed(named(rulings, proposed.verdict))}</small>`}
    <${Answering} label=${t.reason} answers=${answers} />
  `;
}
