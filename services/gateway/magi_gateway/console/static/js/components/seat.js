// One agent's column: what it thinks as it works, then its vote or its answer.

import { html } from "/static/vendor/preact.js";
import { isOpen } from "../model/turn.js";
import { isHeld } from "../state/pauses.js";
import { agents } from "../state/server.js";
import { count, named, percent, stock, words } from "../i18n/language.js";
import { Entries, Stream } from "./entries.js";
import { Fold } from "./fold.js";
import { Icon } from "./icon.js";
import { Markdown } from "./markdown.js";
import { Explanation } from "./messages.js";
import { SeatScores, VoteBadge, sideOf } from "./vote.js";

/** @param {Seat} seat */
const isPending = (seat) => !seat.vote && seat.answer === null && !seat.error;

/** @param {Seat} seat @param {Turn} turn */
export const isLive = (seat, turn) =>
  isPending(seat) && seat.working && isOpen(turn) && !isHeld(seat, turn);

/** Whether all that is left to do waits for a paused agent. @param {Turn} turn */
export function standsStill(turn) {
  const pending = turn.seats.filter(isPending);
  return turn.status === "running" && pending.length > 0 && pending.every((s) => isHeld(s, turn));
}

/** The last text that streamed is the answer, and is not drawn twice. @param {Seat} seat */
export const beforeAnswer = ({ entries, answer }) =>
  answer !== null && entries.at(-1)?.kind === "thinking" ? entries.slice(0, -1) : entries;

/** A vote brings its analysis, for when that was not streamed or the events are unread. @param {Round} round @returns {Entry[]} */
const withAnalysis = ({ entries, vote }) =>
  vote?.analysis && !entries.some(({ kind }) => kind === "thinking")
    ? [...entries, { kind: "thinking", text: vote.analysis }]
    : entries;

/** Why a seat has no part in the ruling, if it has none. A vote after an early close does not count. @param {Seat} seat @param {Turn} turn */
function leftOut({ name }, { final, proposed }) {
  const t = words.value.seat;
  if ((final ?? proposed)?.not_asked?.includes(name)) return t.notNeeded;
  return final?.not_cast?.includes(name) ? t.notCast : null;
}

/** @param {{seat: Seat, turn: Turn, rubric?: Criterion[]}} props */
export function SeatCard({ seat, turn, rubric }) {
  const t = words.value.seat;
  const live = isLive(seat, turn);
  const said = turn.mode === "judge" ? withAnalysis(seat) : beforeAnswer(seat);
  const entries = html`<${Entries} entries=${said} turn=${turn} live=${live} />`;
  const uncounted = leftOut(seat, turn);
  const vote = uncounted ? null : seat.vote;
  const first = seat.earlier[0]?.vote ?? firstVote(turn, seat);
  return html`
    <div
      class="seat card"
      data-agent=${seat.agent}
      data-live=${live}
      data-uncounted=${uncounted !== null}
    >
      <${SeatHeader} seat=${seat} turn=${turn} />
      <div class="work">
        ${seat.earlier.map((round) => html`<${EarlierRound} round=${round} turn=${turn} rubric=${rubric} />`)}
        ${seat.round > 1 && html`<span class="eyebrow">${t.round(seat.round)}</span>`}
        ${
          turn.mode === "judge"
            ? said.length > 0 && html`<${Stream} live=${live} label=${t.analysis}>${entries}<//>`
            : html`${entries}${seat.answer !== null && html`<${Markdown} text=${seat.answer} />`}`
        }
      </div>
      <footer>
        ${uncounted ? html`<p class="activity">${uncounted}</p>` : isPending(seat) && html`<${Activity} seat=${seat} turn=${turn} />`}
        ${vote ? html`<${Ballot} vote=${vote} first=${first} rubric=${rubric} />` : seat.error && html`<${Cause} problem=${seat.error} />`}
      </footer>
    </div>
  `;
}

/** @param {Turn} turn @param {Seat} seat */
const firstVote = ({ final, proposed }, { name }) =>
  (final ?? proposed)?.first_votes?.find(({ agent_name }) => agent_name === name);

/** Only the request tells whether it was changed. @param {Seat} seat @param {Turn} turn */
function roleOf({ agent }, { request }) {
  const own = agents.value.find(({ name }) => name === agent)?.role ?? "";
  return request && (request.agent_configs?.[agent.toLowerCase()]?.role ?? stock(own));
}

/** @param {{seat: Seat, turn: Turn}} props */
export function SeatHeader({ seat, turn }) {
  const t = words.value.seat;
  const { weight = 1, veto } = seat;
  const facts = [roleOf(seat, turn), weight !== 1 && t.weight(count(weight)), veto && t.veto];
  return html`
    <header>
      <h3>${seat.name}</h3>
      <span class="muted">${facts.filter(Boolean).join(" · ")}</span>
    </header>
  `;
}

/** What a seat that has not answered is doing. @param {{seat: Seat, turn: Turn}} props */
export function Activity({ seat, turn }) {
  const t = words.value.seat;
  const live = isLive(seat, turn);
  let text = t.waiting;
  if (!isOpen(turn)) text = turn.mode === "judge" ? t.noVote : t.noAnswer;
  else if (seat.wait) text = named(t.waits, seat.wait);
  else if (isHeld(seat, turn)) text = words.value.board.holdsUp(seat.agent);
  else if (turn.pausing) text = t.pausing;
  else if (live) text = seat.promptRead === null ? t.working : t.reading(percent(seat.promptRead));
  return html`<p class="activity">${live && html`<${Icon} name="spinner" />`}${text}</p>`;
}

/** @param {{round: Round, turn: Turn, rubric?: Criterion[]}} props */
function EarlierRound({ round, turn, rubric }) {
  const { vote } = round;
  const t = words.value;
  const title = html`
    <span class="gist">${t.seat.round(round.round)}</span>
    ${vote && html`<${VoteBadge} vote=${vote} />`}
  `;
  return html`
    <${Fold} look="call" title=${title}>
      <${Entries} entries=${withAnalysis(round)} turn=${turn} />
      ${
        vote &&
        html`<p class="verbatim">${vote.reasoning}</p>
          <${SeatScores} vote=${vote} rubric=${rubric} />`
      }
    <//>
  `;
}

/** @param {{vote: Vote, first?: Vote, rubric?: Criterion[]}} props */
function Ballot({ vote, first, rubric }) {
  const t = words.value;
  return html`
    <div class="verdict">
      <${VoteBadge} vote=${vote} />
      ${vote.confidence !== null && html`<${Confidence} value=${vote.confidence} />`}
    </div>
    ${
      first &&
      (first.verdict !== vote.verdict || first.choice !== vote.choice) &&
      html`<p class="changed"><${Icon} name="turn" />${t.seat.changed(sideOf(first))}</p>`
    }
    ${vote.error ? html`<${Cause} problem=${vote.error} />` : html`<p class="verbatim">${vote.reasoning}</p>`}
    <${SeatScores} vote=${vote} rubric=${rubric} />
    <small class="model">${vote.model}</small>
  `;
}

/** @param {{value: number}} props */
const Confidence = ({ value }) => html`
  <span class="confidence">
    <span class="muted">${words.value.seat.confidence}</span>
    <progress value=${value} aria-hidden="true" />
    <b>${percent(value)}</b>
  </span>
`;

/** @param {{problem: Problem}} props */
export const Cause = ({ problem }) => html`
  <div class="cause">
    <strong>${named(words.value.problems, problem.code)}</strong>
    <${Explanation} problem=${problem} />
  </div>
`;
