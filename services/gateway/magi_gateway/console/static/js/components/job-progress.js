// Where a job stands, and stopping it.

import { html } from "/static/vendor/preact.js";
import { cancelJob } from "../api/jobs.js";
import { hasEnded } from "../model/jobs.js";
import { mayControl } from "../state/permissions.js";
import { count, dollars, named, words } from "../i18n/language.js";
import { Action } from "./action.js";
import { Badge } from "./badge.js";

/** @param {Job} job */
export function jobTitle({ kind, name, order }) {
  const t = words.value;
  const what = order.candidate ? t.jobs.trial : named(t.jobs.kinds, kind);
  return t.waiting.confirmation(what, order.file ? name : t.order.labels);
}

/** @param {{job: Job}} props */
export const JobBadge = ({ job: { status } }) =>
  html`<${Badge} keyword="job:${status}">${named(words.value.jobs.statuses, status)}<//>`;

/** @param {{job: Job, onChange: () => Promise<void>}} props */
export function JobProgress({ job, onChange }) {
  const t = words.value.jobs;
  const { id, done, total, cost_usd: cost, order } = job;
  const open = !hasEnded(job);
  if (!open && !total) return null;
  const cap = order.max_cost_usd;
  const stopping = job.status === "stopping";
  const facts = [
    total ? t.progress(count(done), count(total)) : t.preparing,
    // A model with no known price adds nothing, so 0 need not mean free.
    cost > 0 && (order.resumes ? t.withEarlier(dollars(cost)) : dollars(cost)),
    typeof cap === "number" && t.cap(dollars(cap)),
  ];
  return html`
    <div class="titled card" data-agent>
      <progress aria-label=${t.progressName} max=${total || 1} value=${done} />
      <div class="row spread">
        <span>${facts.filter(Boolean).join(" · ")}</span>
        ${open && mayControl(job.owner) && html`<${Action} icon="stop" label=${stopping ? t.cancelNow : t.cancel} run=${() => cancelJob(id, stopping).then(onChange)} />`}
      </div>
      ${open && html`<small class="muted">${stopping ? t.finishing : t.goesOn}</small>`}
    </div>
  `;
}
