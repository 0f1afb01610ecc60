// What a seat gave, whatever the kind of ballot.

import { html } from "/static/vendor/preact.js";
import { decimal, named, words } from "../i18n/language.js";
import { Badge } from "./badge.js";

/** The side that a vote took, in words. @param {Vote} vote */
export const sideOf = ({ choice, verdict }) => choice ?? named(words.value.votes, verdict);

/** @param {{vote: Vote}} props */
export function VoteBadge({ vote }) {
  const score = typeof vote.score === "number" ? ` · ${decimal(vote.score)}` : "";
  return html`<${Badge} keyword=${vote.verdict}>${sideOf(vote) + score}<//>`;
}

/** A seat's score and reason for each criterion. @param {{vote: Vote, rubric?: Criterion[]}} props */
export function SeatScores({ vote: { scores }, rubric }) {
  if (!scores) return null;
  const criteria = rubric ?? Object.keys(scores).map((name) => ({ name, scale: null }));
  return html`
    <dl class="seat-scores">
      ${criteria.map(
        ({ name, scale }) => html`
          <dt>
            <span dir="auto">${name}</span>
            <b>${[scores[name]?.score, ...(scale ? [scale[1]] : [])].join(" / ")}</b>
          </dt>
          <dd class="verbatim" dir="auto">${scores[name]?.reason}</dd>
        `,
      )}
    </dl>
  `;
}
