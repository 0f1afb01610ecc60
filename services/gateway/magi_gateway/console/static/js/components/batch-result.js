// A batch's rulings: how many of each, and the sheet that holds them.

import { html } from "/static/vendor/preact.js";
import { getOutput } from "../api/jobs.js";
import { councilOf, hasEnded } from "../model/jobs.js";
import { may } from "../state/me.js";
import { pageLink } from "../state/route.js";
import { count, named, words } from "../i18n/language.js";
import { Badge } from "./badge.js";
import { SheetDownload } from "./export.js";
import { Section } from "./section.js";

/** @param {{job: Job}} props */
export function BatchResult({ job }) {
  const { jobs: t, rulings, statuses } = words.value;
  const council = councilOf(job.order);
  const names = { ...rulings, ...statuses, ...t.rows };
  const name = `${job.name.replace(/\.[^.]*$/, "")}-ruled`;
  return html`
    <${Section} title=${t.rulings}>
      <div class="row">
        ${Object.entries(job.rows).map(([keyword, rows]) => html`<${Badge} keyword=${keyword}>${`${named(names, keyword)} ${count(rows)}`}<//>`)}
      </div>
      <ul class="remarks" lang="en">
        ${[...job.notes, ...job.faults].map((remark) => html`<li>${remark}</li>`)}
      </ul>
      ${!hasEnded(job) && html`<small class="muted">${t.soFar}</small>`}
      <${SheetDownload}
        label=${t.download}
        name=${name}
        fetchAs=${(/** @type {string} */ format) => getOutput(job.id, format)}
      />
      ${Boolean(job.rows.waiting) && html`<p>${t.someWait} ${may("approve") && html`<a href="#/inbox">${t.openInbox}</a>`}</p>`}
      ${job.status === "completed" && may("ask") && html`<p class="muted">${t.toMeasure} <a href=${pageLink("jobs", { kind: "evaluation", council })}>${t.evaluateSheet}</a></p>`}
    <//>
  `;
}
