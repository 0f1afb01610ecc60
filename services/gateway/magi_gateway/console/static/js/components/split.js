// A ruling that the council left to a person, with each side's reasons.

import { html, useState } from "/static/vendor/preact.js";
import { rule } from "../api/decisions.js";
import { optionsOf } from "../model/ballot.js";
import { seatOf } from "../model/turn.js";
import { decimal, named, percent, words } from "../i18n/language.js";
import { Answering } from "./answering.js";
import { Badge } from "./badge.js";
import { Stream } from "./entries.js";
import { Fold } from "./fold.js";
import { Markdown } from "./markdown.js";
import { Medians, OptionPicker } from "./terms.js";
import { SeatScores, sideOf } from "./vote.js";

const ORDER = ["approve", "reject", "choose", "abstain"];

/** With `whole`, each vote comes with its analysis. @param {{votes: Vote[], whole?: boolean, rubric?: Criterion[]}} props */
export function Sides({ votes, whole, rubric }) {
  const sorted = votes.toSorted((a, b) => ORDER.indexOf(a.verdict) - ORDER.indexOf(b.verdict));
  const sides = Map.groupBy(sorted, ({ verdict, choice }) => `${verdict} ${choice}`);
  return html`
    <div class="sides">
      ${[...sides.values()].map((side) => {
        const [first] = /** @type {[Vote]} */ (side);
        return html`
          <div class="side">
            <${Badge} keyword=${first.verdict}>${`${sideOf(first)} · ${side.length}`}<//>
            ${side.map((vote) => html`<${Reason} vote=${vote}>${whole && html`<${Analysis} vote=${vote} rubric=${rubric} />`}<//>`)}
          </div>
        `;
      })}
    </div>
  `;
}

/** @param {{vote: Vote, rubric?: Criterion[]}} props */
function Analysis({ vote, rubric }) {
  const title = words.value.seat.analysis;
  if (!vote.analysis && !vote.scores) return null;
  return html`
    <${Fold} title=${title}>
      <${Stream} live=${false} label=${title}>
        <${Markdown} text=${vote.analysis ?? ""} />
        <${SeatScores} vote=${vote} rubric=${rubric} />
      <//>
    <//>
  `;
}

/** @param {{vote: Vote, children?: Children}} props */
const Reason = ({ vote, children }) => html`
  <div class="quote" data-agent=${seatOf(vote.agent_name).agent}>
    <div class="row">
      <b>${vote.agent_name}</b>
      ${typeof vote.score === "number" && html`<small>${`${words.value.ballot.score} ${decimal(vote.score)}`}</small>`}
      ${
        vote.confidence !== null &&
        html`<small class="muted"
          >${`${words.value.seat.confidence} ${percent(vote.confidence)}`}</small
        >`
      }
    </div>
    <p class="verbatim" dir="auto">${vote.reasoning}</p>
    ${children}
  </div>
`;

/** @param {{id: string, about: string, standing: Standing, proposed: Final}} props */
export function PersonRules({ id, about, standing, proposed }) {
  const { waiting: t, rulings } = words.value;
  const [choice, setChoice] = useState("");
  const chooses = optionsOf(proposed).length > 0;
  /** @param {Side} side */
  const ruling = (side) => ({
    done: side.choice
      ? t.chosen(side.choice)
      : side.verdict === "approve"
        ? t.approved
        : t.rejected,
    signs: side.verdict !== "reject",
    needsText: true,
    run: (/** @type {string} */ reason) => rule(id, side, reason),
  });
  const answers = chooses
    ? [
        {
          ...ruling({ choice }),
          label: t.choose,
          icon: "target",
          look: "primary",
          disabled: !choice,
        },
      ]
    : [
        { ...ruling({ verdict: "approve" }), label: t.approve, icon: "check", look: "yes" },
        { ...ruling({ verdict: "reject" }), label: t.reject, icon: "cross", look: "no" },
      ];
  return html`
    <${Medians} final=${proposed} />
    <small class="muted">${t.proposed(proposed.choice ?? named(rulings, proposed.verdict))}</small>
    <${Answering}
      id=${standing.id}
      about=${about}
      standing=${standing}
      label=${t.reason}
      answers=${answers}
    >
      ${chooses && html`<${OptionPicker} label=${t.pick} final=${proposed} value=${choice} onValue=${setChoice} />`}
    <//>
  `;
}
