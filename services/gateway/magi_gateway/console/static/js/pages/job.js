// One job: its progress while it runs, and then what it came to.

import { html, useState } from "/static/vendor/preact.js";
import { deleteJob, getJob } from "../api/jobs.js";
import { councilOf, hasEnded } from "../model/jobs.js";
import { Action } from "../components/action.js";
import { BatchResult } from "../components/batch-result.js";
import { useLoaded, useTitle } from "../components/hooks.js";
import { JobBadge, JobProgress, jobTitle } from "../components/job-progress.js";
import { GoOn, JobReportView } from "../components/job-report.js";
import { Failure, Loading } from "../components/messages.js";
import { isMine, mayControl } from "../state/permissions.js";
import { councilLink, go } from "../state/route.js";
import { when, words } from "../i18n/language.js";

const POLL_MS = 1000;

/** @param {{id: string}} props */
export function JobPage({ id }) {
  const t = words.value;
  const [ended, setEnded] = useState(false);
  const { value: job, problem, reload } = useLoaded(() => getJob(id), [ended], ended ? 0 : POLL_MS);
  const gone = problem?.code === "not_found";
  if (!ended && (gone || (job && hasEnded(job)))) setEnded(true);
  useTitle(job ? jobTitle(job) : t.nav.jobs);
  return html`
    <div class="page">
      <a class="back" href="#/jobs">${t.jobs.all}</a>
      ${problem ? html`<${Failure} problem=${problem} onRetry=${!gone && reload} />` : !job && html`<${Loading} />`}
      ${job && !gone && html`<${JobView} job=${job} onChange=${reload} />`}
    </div>
  `;
}

/** @param {{job: Job, onChange: () => Promise<void>}} props */
function JobView({ job, onChange }) {
  const { jobs: t, ruling, waiting, turn } = words.value;
  const council = councilOf(job.order);
  const completed = job.status === "completed";
  const unfinished = hasEnded(job) && (!completed || Boolean(job.rows.failed || job.rows.waiting));
  const confirm = { title: t.deleteTitle, warning: t.deleteWarning };
  return html`
    <div class="row spread">
      <h1 dir="auto">${jobTitle(job)}</h1>
      <span class="outcome" role="status"><${JobBadge} job=${job} /></span>
    </div>
    <small class="row muted">
      <a href=${councilLink(council)}>${ruling.council(council)}</a>
      <time datetime=${job.created}>${when(job.created)}</time>
      ${!isMine(job.owner) && waiting.from(job.owner)}
    </small>
    <${JobProgress} job=${job} onChange=${onChange} />
    ${job.error && job.status !== "cancelled" && html`<${Failure} problem=${job.error.code === "budget_exceeded" ? { ...job.error, message: t.capped } : job.error} />`}
    ${job.kind === "batch" ? (job.total > 0 || completed) && html`<${BatchResult} job=${job} />` : completed && html`<${JobReportView} job=${job} />`}
    ${unfinished && html`<${GoOn} job=${job} />`}
    ${hasEnded(job) && mayControl(job.owner) && html`<div class="row"><${Action} look="quiet end" label=${turn.delete} confirm=${confirm} run=${() => deleteJob(job.id).then(() => go("#/jobs"))} /></div>`}
  `;
}
