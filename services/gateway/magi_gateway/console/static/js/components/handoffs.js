// Who gave a case's work to whom, and how each piece ended.

import { html } from "/static/vendor/preact.js";
import { listHandoffs } from "../api/inbox.js";
import { isOpen } from "../model/turn.js";
import { caseLink } from "../state/route.js";
import { clock, duration, named, words } from "../i18n/language.js";
import { Badge } from "./badge.js";
import { useLoaded } from "./hooks.js";
import { Failure, Loading } from "./messages.js";

const POLL_MS = 2000;

/** It is polled even once the case has closed, since work that it handed on may go on. @param {{turn: Turn}} props */
export function Handoffs({ turn }) {
  const t = words.value.handoffs;
  const load = () => listHandoffs(turn.id);
  const { value: page, problem, reload } = useLoaded(load, [turn.id, isOpen(turn)], POLL_MS);
  if (problem) return html`<${Failure} problem=${problem} onRetry=${reload} />`;
  if (!page) return html`<${Loading} />`;
  if (!page.items.length) return html`<p class="muted">${t.none}</p>`;
  return html`
    ${page.next_cursor && html`<small class="muted">${t.latest}</small>`}
    <ol class="timeline">
      ${page.items.toReversed().map((one) => html`<${HandoffRow} key=${one.id} handoff=${one} caseId=${turn.id} />`)}
    </ol>
  `;
}

/** @param {{handoff: Handoff, caseId: string}} props */
function HandoffRow({ handoff, caseId }) {
  const t = words.value;
  const { id, from_agent, to_agent, intent, payload, status, stage, result } = handoff;
  const { created, ended } = handoff;
  const state = status === "dispatching" ? stage : status === "completed" ? "done" : status;
  const elsewhere = handoff.case_id !== caseId;
  const facts = [
    clock(created),
    named({ ...t.modes, ...t.intents }, intent),
    ended && duration(Date.parse(ended) - Date.parse(created)),
    id,
  ];
  return html`
    <li data-agent=${to_agent}>
      <div class="row">
        <b>${`${from_agent} → ${to_agent}`}</b>
        <small class="muted">${facts.filter(Boolean).join(" · ")}</small>
        <span class="end"><${Badge} keyword=${state}>${named(t.handoffs.states, state)}<//></span>
      </div>
      ${elsewhere && html`<a class="clamped" href=${caseLink(handoff.case_id)}>${payload}</a>`}
      ${result && html`<p class="clamped" dir="auto">${result}</p>`}
    </li>
  `;
}
