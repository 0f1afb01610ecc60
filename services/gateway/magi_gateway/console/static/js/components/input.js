// Where an input went, and what came of it.

import { html } from "/static/vendor/preact.js";
import { getCase } from "../api/cases.js";
import { isPaused } from "../state/pauses.js";
import { caseLink, recordLink } from "../state/route.js";
import { named, words } from "../i18n/language.js";
import { Badge, Outcome } from "./badge.js";
import { Stream } from "./entries.js";
import { useLoaded } from "./hooks.js";
import { Markdown } from "./markdown.js";
import { Status } from "./record.js";
import { Reroute } from "./route.js";

const POLL_MS = 2000;

/** @param {{input: Input, onChange: () => Promise<void>}} props */
export function InputRow({ input, onChange }) {
  const t = words.value;
  const { id, case_id, title, status, intent, route_to, outcome, response } = input;
  const handed = status === "dispatched" || status === "confirmed";
  const progress = outcome
    ? html`<${Outcome} status=${outcome} />`
    : html`<${UnderWay} input=${input} />`;
  return html`
    <li class="card">
      <a class="clamped" dir="auto" href=${case_id ? caseLink(case_id) : recordLink("inputs", id)}
        >${title}</a
      >
      <div class="row spread">
        ${handed ? progress : html`<${Status} item=${input} />`}
        ${handed && intent && html`<small class="muted">${`${named(t.intents, intent)} → ${route_to}`}</small>`}
      </div>
      ${response && html`<${Stream} live=${false} label=${t.records.fields.response}><${Markdown} text=${response} /><//>`}
      ${handed && html`<${Reroute} input=${input} onSent=${onChange} />`}
    </li>
  `;
}

/** @param {{input: Input}} props */
function UnderWay({ input: { handed_as: id, route_to } }) {
  const { value: result } = useLoaded(() => getCase(id ?? ""), [id], POLL_MS);
  const wait = result?.waiting?.reason;
  if (wait === "paused" || isPaused(route_to)) return html`<${Outcome} status="paused" />`;
  if (wait && wait !== "route") return html`<${Outcome} status="waiting" />`;
  return html`<${Badge} keyword="working">${words.value.handoffs.states.working}<//>`;
}
