// One agent's column: what it thinks as it works, then its vote or its answer.

import { html, useLayoutEffect, useRef } from "/static/vendor/preact.js";
import { agents } from "../state/server.js";
import { isOpen } from "../turn.js";
import { named, words } from "../words/language.js";
import { Badge } from "./badge.js";
import { Icon } from "./icon.js";
import { Markdown } from "./markdown.js";

/** @param {{seat: Seat, turn: Turn}} props */
export function SeatCard({ seat, turn }) {
  const t = words.value.seat;
  const judging = turn.mode === "judge";
  const pending = !seat.vote && seat.answer === null && !seat.error;
  const live = pending && seat.working && isOpen(turn);
  const role =
    turn.request?.agent_configs?.[seat.agent.toLowerCase()]?.role ??
    agents.value.find((agent) => agent.name === seat.agent)?.role;
  const silence = judging ? t.noVote : t.noAnswer;
  const activity = live ? t.working : isOpen(turn) ? t.waiting : silence;

  return html`
    <div class="seat card" data-agent=${seat.agent} data-live=${live}>
      <header>
        <h3>${seat.name}</h3>
        <span class="muted">${role}</span>
      </header>
      <div class="work">
        ${seat.reasoning && html`<${Reasoning} text=${seat.reasoning} live=${live && !seat.text} />`}
        ${seat.tools.map((call) => html`<${ToolUse} key=${call.id} call=${call} />`)}
        ${
          judging
            ? seat.text && html`<${Stream} text=${seat.text} live=${live} label=${t.analysis} />`
            : html`<${Markdown} text=${seat.answer ?? seat.text} />`
        }
      </div>
      <footer>
        ${pending && html`<p class="activity">${live && html`<${Icon} name="spinner" />`}${activity}</p>`}
        ${seat.vote ? html`<${Ballot} vote=${seat.vote} />` : seat.error && html`<${Cause} problem=${seat.error} />`}
      </footer>
    </div>
  `;
}

/** Text of limited height. It keeps to its end as it grows, unless the reader scrolls up. @param {{text: string, live: boolean, label: string}} props */
function Stream({ text, live, label }) {
  const box = useRef(/** @type {HTMLElement | null} */ (null));
  const atEnd = useRef(true);
  useLayoutEffect(() => {
    if (live && atEnd.current) box.current?.scrollTo(0, box.current.scrollHeight);
  }, [text]);
  /** @param {On<HTMLElement>} event */
  const scrolled = ({ currentTarget: { scrollHeight, scrollTop, clientHeight } }) => {
    atEnd.current = scrollHeight - scrollTop - clientHeight < 24;
  };
  return html`
    <div
      class="stream"
      ref=${box}
      role="group"
      aria-label=${label}
      tabindex="0"
      onScroll=${scrolled}
    >
      <${Markdown} text=${text} />
    </div>
  `;
}

/** @param {{text: string, live: boolean}} props */
function Reasoning({ text, live }) {
  const label = words.value.seat.reasoning;
  return html`
    <details class="fold" open=${live}>
      <summary>${label}</summary>
      <${Stream} text=${text} live=${live} label=${label} />
    </details>
  `;
}

/** @param {{call: ToolCall}} props */
const ToolUse = ({ call }) => html`
  <details class="fold">
    <summary><code>${call.tool}</code></summary>
    <pre tabindex="0">${call.input}</pre>
    ${call.output && html`<pre tabindex="0">${call.output}</pre>`}
  </details>
`;

/** @param {{vote: Vote}} props */
function Ballot({ vote }) {
  const t = words.value;
  return html`
    <div class="verdict">
      <${Badge} keyword=${vote.verdict}>${named(t.votes, vote.verdict)}<//>
      ${vote.confidence !== null && html`<${Confidence} value=${vote.confidence} />`}
    </div>
    ${vote.error ? html`<${Cause} problem=${vote.error} />` : html`<p class="verbatim">${vote.reasoning}</p>`}
    <small class="model">${vote.model}</small>
  `;
}

/** @param {{value: number}} props */
const Confidence = ({ value }) => html`
  <span class="confidence">
    <span class="muted">${words.value.seat.confidence}</span>
    <progress value=${value} aria-hidden="true" />
    <b>${Math.round(value * 100)}%</b>
  </span>
`;

/** @param {{problem: Problem}} props */
const Cause = ({ problem }) => html`
  <p class="cause">
    <strong>${named(words.value.problems, problem.code)}</strong><span>${problem.message}</span>
  </p>
`;
