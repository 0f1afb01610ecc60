// A task at work: how far it has come, what it is doing, and how to steer it.

import { html, useRef } from "/static/vendor/preact.js";
import { pauseOrResume, sendMessage } from "../api/cases.js";
import { isOpen, isStored } from "../model/turn.js";
import { branch } from "../state/actions.js";
import { owner } from "../state/conversation.js";
import { fail } from "../state/notices.js";
import { mayControl } from "../state/permissions.js";
import { keepReason, reasons } from "../state/reasons.js";
import { isDemo } from "../state/server.js";
import { count, dollars, words } from "../i18n/language.js";
import { Action } from "./action.js";
import { Entries, Stream } from "./entries.js";
import { sends, typed } from "./fields.js";
import { Files } from "./files.js";
import { Icon } from "./icon.js";
import { Markdown } from "./markdown.js";
import { Callout } from "./messages.js";
import { Assessment, Plan, Subagents } from "./plan.js";
import { Activity, beforeAnswer, isLive, SeatHeader } from "./seat.js";
import { fits } from "./validity.js";

const MOST_CHARS = 100_000;

/** @param {{turn: Turn, seat: Seat}} props */
export function TaskView({ turn, seat }) {
  const t = words.value.task;
  const entries = beforeAnswer(seat).filter((entry) => entry.kind !== "tool" || !entry.subagent);
  const live = isLive(seat, turn);
  const controls = !isDemo.value && mayControl(owner.value);
  const steerable = isOpen(turn) && isStored(turn) && controls;
  return html`
    <div class="task" data-agent=${seat.agent}>
      <div class="seat card" data-agent=${seat.agent} data-live=${live}>
        <${SeatHeader} seat=${seat} turn=${turn} />
        <div class="work">
          <${Gauges} seat=${seat} turn=${turn} />
          ${
            entries.length > 0 &&
            html`
              <${Stream} live=${isOpen(turn)} label=${t.activity}>
                <${Entries} entries=${entries} turn=${turn} live=${live} />
              <//>
            `
          }
        </div>
        <footer>
          ${seat.answer !== null && html`<${Markdown} text=${seat.answer} />`}
          <div class="row spread">
            ${seat.answer === null && html`<${Activity} seat=${seat} turn=${turn} />`}
            ${controls && html`<${Controls} turn=${turn} seat=${seat} />`}
          </div>
          ${steerable ? html`<${Message} id=${turn.id} />` : html`<${Unheard} id=${turn.id} />`}
        </footer>
      </div>
      <div class="panels">
        <${Plan} todos=${seat.reports.todos} live=${live} />
        <${Assessment} evaluation=${seat.reports.evaluation} turn=${turn} />
        <${Subagents} seat=${seat} turn=${turn} />
        ${isStored(turn) && !isDemo.value && html`<${Files} turn=${turn} writes=${seat.writes} />`}
      </div>
    </div>
  `;
}

/** @param {{turn: Turn, seat: Seat}} props */
function Gauges({ turn, seat }) {
  const { task: t, ruling } = words.value;
  const { progress, cost } = seat.reports;
  const { budget_usd: budget, max_steps: most } = turn.request ?? {};
  const usage = isOpen(turn) ? cost?.usage : turn.usage;
  const tokens = usage ? usage.input_tokens + usage.output_tokens : 0;
  const usd = tokens ? (usage?.cost_usd ?? null) : 0;
  const { completed_todos: done = 0, total_todos: all = 0 } = progress ?? {};
  return html`
    <dl class="gauges">
      ${all > 0 && html`<${Gauge} label=${t.progress} value=${done} max=${all} spell=${count} />`}
      <${Gauge} label=${t.steps} value=${cost?.steps ?? 0} max=${most} spell=${count} />
      ${
        usd === null
          ? html`<${Gauge}
              label=${ruling.costUnknown}
              value=${tokens}
              spell=${(/** @type {number} */ n) => ruling.tokens(count(n))}
            />`
          : html`<${Gauge} label=${ruling.cost} value=${usd} max=${budget} spell=${dollars} />`
      }
    </dl>
  `;
}

/** @param {{label: string, value: number, max?: number, spell: (value: number) => string}} props */
const Gauge = ({ label, value, max, spell }) => html`
  <div>
    <dt>${label}</dt>
    <dd>
      <b>${spell(value)}</b>${max && ` / ${spell(max)}`}
      ${max && html`<progress value=${value} max=${max} aria-hidden="true" />`}
    </dd>
  </div>
`;

/** @param {{turn: Turn, seat: Seat}} props */
function Controls({ turn, seat }) {
  const t = words.value.task;
  const action = turn.pausing ? "resume" : "pause";
  return html`
    <div class="row end">
      ${
        seat.reports.cost &&
        html`<button class="quiet" onClick=${() => branch(turn)}>${t.branch}</button>`
      }
      ${
        isOpen(turn) &&
        isStored(turn) &&
        html`<${Action}
          icon=${turn.pausing ? "play" : "pause"}
          label=${t[action]}
          run=${() => pauseOrResume(turn.id, action)}
        />`
      }
    </div>
  `;
}

/** What is being typed to a task is kept as a card's reason is. @param {string} id */
const typedTo = (id) => reasons.value[`task:${id}`] ?? "";

/** @param {string} id @param {string} text */
const typeTo = (id, text) => keepReason(`task:${id}`, text);

/** @param {{id: string}} props */
function Unheard({ id }) {
  const t = words.value;
  if (!typedTo(id).trim()) return null;
  return html`
    <${Callout} tone="caution" title=${t.turn.unheard}>
      <p class="verbatim" dir="auto">${typedTo(id)}</p>
      <div class="row"><button onClick=${() => typeTo(id, "")}>${t.dismiss}</button></div>
    <//>
  `;
}

/** @param {{id: string}} props */
function Message({ id }) {
  const t = words.value.task;
  const box = useRef(/** @type {HTMLTextAreaElement | null} */ (null));

  /** @param {Event} event */
  function send(event) {
    event.preventDefault();
    const field = box.current;
    const content = field?.value.trim();
    if (!field || !content || !fits(field, MOST_CHARS)) return;
    typeTo(id, "");
    sendMessage(id, content).catch((error) => {
      typeTo(id, [content, typedTo(id)].filter(Boolean).join("\n"));
      fail(error);
    });
  }

  return html`
    <form class="message" onSubmit=${send}>
      <textarea
        ref=${box}
        rows="1"
        dir="auto"
        enterkeyhint="send"
        aria-label=${t.message}
        placeholder=${t.messageHint}
        value=${typedTo(id)}
        onInput=${typed((text) => typeTo(id, text))}
        onKeyDown=${(/** @type {KeyboardEvent} */ event) => sends(event) && send(event)}
      />
      <button aria-label=${t.sendMessage}><${Icon} name="send" /></button>
    </form>
  `;
}
