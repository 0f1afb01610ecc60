// Ordering a job, and those that have been ordered.

import { html, useEffect } from "/static/vendor/preact.js";
import { listJobs } from "../api/jobs.js";
import { councilOf, hasEnded } from "../model/jobs.js";
import { Badge } from "../components/badge.js";
import { Switch } from "../components/fields.js";
import { usePages, useTitle } from "../components/hooks.js";
import { JobBadge, jobTitle } from "../components/job-progress.js";
import { OrderForm } from "../components/order-form.js";
import { Paged } from "../components/paged.js";
import { Section } from "../components/section.js";
import { may } from "../state/me.js";
import { isMine } from "../state/permissions.js";
import { go, jobLink, pageLink } from "../state/route.js";
import { count, dollars, when, words } from "../i18n/language.js";

const POLL_MS = 3000;
/** @type {JobKind[]} */
const KINDS = ["batch", "evaluation", "calibration"];

/** @param {{filters: Record<string, string>}} props */
export function JobsPage({ filters }) {
  const { jobs: t, nav } = words.value;
  const list = usePages(listJobs, {});
  const kind = KINDS.find((one) => one === filters.kind) ?? "batch";
  const kinds = KINDS.map((value) => ({ value, text: t.kinds[value] }));
  /** @param {string} kind */
  const pick = (kind) => go(pageLink("jobs", { ...filters, kind }), "replaceState");
  useTitle(nav.jobs);
  useEffect(() => {
    if (list.busy || list.items.every(hasEnded)) return;
    const timer = setTimeout(list.reload, POLL_MS);
    return () => clearTimeout(timer);
  }, [list.busy]);
  return html`
    <div class="page">
      <h1>${nav.jobs}</h1>
      <p class="muted">${t.lead}</p>
      ${
        may("ask") &&
        html`
          <${Section}
            title=${t.new}
            aside=${html`<${Switch} label=${t.kind} options=${kinds} value=${kind} onValue=${pick} />`}
          >
            <p>${t.purposes[kind]}</p>
            <${OrderForm}
              key=${filters.council}
              given=${{ kind, council: filters.council ?? "default" }}
              source=${filters.source}
              label=${t.start[kind]}
              picksCouncil
            />
          <//>
        `
      }
      <${Paged} list=${list} empty=${t.none}
        >${list.items.map((job) => html`<${Row} key=${job.id} job=${job} />`)}<//
      >
    </div>
  `;
}

/** @param {{job: Job}} props */
function Row({ job }) {
  const t = words.value;
  const facts = [
    when(job.created),
    t.ruling.council(councilOf(job.order)),
    !isMine(job.owner) && t.waiting.from(job.owner),
    job.total > 0 && t.jobs.progress(count(job.done), count(job.total)),
    job.cost_usd > 0 && dollars(job.cost_usd),
  ];
  return html`
    <li>
      <a href=${jobLink(job.id)}>
        <span class="question" dir="auto">${jobTitle(job)}</span>
        <small class="muted">${facts.filter(Boolean).join(" · ")}</small>
        ${job.status === "completed" && job.failed > 0 ? html`<${Badge} keyword="failed">${`${t.statuses.failed} ${count(job.failed)}`}<//>` : html`<${JobBadge} job=${job} />`}
      </a>
    </li>
  `;
}
