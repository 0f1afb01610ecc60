// The panels beside a task: its plan, its evaluation and its sub-agents.

import { html, useId } from "/static/vendor/preact.js";
import { isOpen } from "../model/turn.js";
import { named, percent, words } from "../i18n/language.js";
import { Badge } from "./badge.js";
import { Entries } from "./entries.js";
import { Fold } from "./fold.js";
import { Icon } from "./icon.js";
import { Markdown } from "./markdown.js";

/** @param {{title: string, aside?: Children, children: Children}} props */
export function Section({ title, aside, children }) {
  const id = useId();
  return html`
    <section class="section card" aria-labelledby=${id}>
      <header class="row spread">
        <h3 id=${id}>${title}</h3>
        ${aside}
      </header>
      ${children}
    </section>
  `;
}

/** @param {{state: string, icon: import("./icon.js").IconName, children: Children}} props */
const Step = ({ state, icon, children }) => html`
  <li data-state=${state}>
    <${Icon} name=${icon} />
    <div>
      <span class="unseen">${`${named(words.value.task.states, state)}: `}</span>${children}
    </div>
  </li>
`;

/** @param {{todos?: Todo[], live: boolean}} props */
export function Plan({ todos, live }) {
  if (!todos?.length) return null;
  return html`
    <${Section} title=${words.value.task.plan}>
      <ol class="steps">
        ${todos.map(({ status, content, activeForm }) => {
          const active = status === "in_progress";
          const icon =
            status === "completed" ? "check" : !active ? "ring" : live ? "spinner" : "dots";
          return html`<${Step} state=${status} icon=${icon}
            >${(active && activeForm) || content}<//
          >`;
        })}
      </ol>
    <//>
  `;
}

/** Until the first evaluation, the criteria are shown as they were set. @param {{evaluation?: Evaluation, turn: Turn}} props */
export function Assessment({ evaluation, turn }) {
  const t = words.value.task;
  const criteria = turn.request?.success_criteria ?? [];
  if (!evaluation && !criteria.length) return null;
  /** @param {string} title @param {string[]} [lines] */
  const list = (title, lines = []) =>
    lines.length > 0 &&
    html`<h4>${title}</h4>
      <ul>
        ${lines.map((line) => html`<li>${line}</li>`)}
      </ul>`;
  const done = evaluation && html`<b>${percent(evaluation.percentage / 100)}</b>`;
  return html`
    <${Section} title=${t.evaluation} aside=${done}>
      <ul class="steps">
        ${
          evaluation?.criteria.map(
            ({ criterion, met, evidence }) => html`
              <${Step} state=${met ? "met" : "unmet"} icon=${met ? "check" : "cross"}>
                ${criterion}<small class="muted">${evidence}</small>
              <//>
            `,
          ) ??
          criteria.map((criterion) => html`<${Step} state="unchecked" icon="ring">${criterion}<//>`)
        }
      </ul>
      ${list(t.nextSteps, evaluation?.next_steps)}${list(t.blockers, evaluation?.blockers)}
    <//>
  `;
}

/** @param {{seat: Seat, turn: Turn}} props */
export function Subagents({ seat, turn }) {
  const t = words.value;
  if (!seat.subagents.length) return null;
  return html`
    <${Section} title=${t.task.subagents}>
      ${seat.subagents.map((subagent) => {
        const state = subagent.state === "running" && !isOpen(turn) ? "cancelled" : subagent.state;
        const title = html`
          <span class="gist">${subagent.task.slice(0, 120)}</span>
          <${Badge} keyword=${state}>${named(t.tool.states, state)}<//>
        `;
        return html`
          <${Fold} key=${subagent.id} look="call" title=${title}>
            <${SubagentWork} subagent=${subagent} seat=${seat} turn=${turn} />
          <//>
        `;
      })}
    <//>
  `;
}

/** @param {{subagent: Subagent, seat: Seat, turn: Turn}} props */
function SubagentWork({ subagent: { id, task, result }, seat, turn }) {
  const calls = seat.entries.filter((entry) => entry.kind === "tool" && entry.subagent === id);
  return html`
    <p class="verbatim muted">${task}</p>
    <${Entries} entries=${calls} turn=${turn} />
    ${result && html`<${Markdown} text=${result} />`}
  `;
}
