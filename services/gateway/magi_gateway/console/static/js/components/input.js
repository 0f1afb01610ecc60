// Where an input went, and what came of it.

import { html } from "/static/vendor/preact.js";
import { caseLink, recordLink } from "../state/route.js";
import { named, words } from "../i18n/language.js";
import { Badge, Outcome } from "./badge.js";
import { Stream } from "./entries.js";
import { Markdown } from "./markdown.js";
import { Status } from "./record.js";

/** @param {{input: Input}} props */
export function InputRow({ input }) {
  const t = words.value;
  const { id, case_id, title, status, intent, route_to, outcome, response } = input;
  const handed = status === "dispatched" || status === "confirmed";
  const progress = outcome
    ? html`<${Outcome} status=${outcome} />`
    : html`<${Badge} keyword="working">${t.handoffs.states.working}<//>`;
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
    </li>
  `;
}
