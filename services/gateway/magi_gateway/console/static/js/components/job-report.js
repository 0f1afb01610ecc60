// The report of an evaluation or a calibration, and what can follow from it.

import { html } from "/static/vendor/preact.js";
import { getHistory } from "../api/councils.js";
import { getReport } from "../api/jobs.js";
import { BOUND, councilOf, fewestLabels, following } from "../model/jobs.js";
import { may } from "../state/me.js";
import { isMine } from "../state/permissions.js";
import { councilLink } from "../state/route.js";
import { count, sentences, words } from "../i18n/language.js";
import { CalibrationView } from "./calibration.js";
import { PutInForce } from "./council-editor.js";
import { Evaluation } from "./evaluation.js";
import { Fold } from "./fold.js";
import { useLoaded } from "./hooks.js";
import { Callout, Failure, Loading } from "./messages.js";
import { OrderForm } from "./order-form.js";
import { Section } from "./section.js";

const POLL_MS = 5000;

/** @param {{job: Job}} props */
export function JobReportView({ job }) {
  const t = words.value.jobs;
  const { value: report, problem, reload } = useLoaded(() => getReport(job.id), [job.id]);
  if (problem) return html`<${Failure} problem=${problem} onRetry=${reload} />`;
  if (!report) return html`<${Loading} />`;
  const { evaluation, calibration, failed, bad_rows: bad, notes } = report;
  const { order } = job;
  const whole = !failed && !bad;
  const council = councilOf(order);
  const again = !whole || (calibration && !report.policy_set);
  return html`
    ${
      (notes.length > 0 || !whole) &&
      html`
        <${Callout} tone=${whole ? "plain" : "caution"} title=${whole ? undefined : t.incomplete}>
          ${failed > 0 && html`<p>${t.failed(count(failed))}</p>`}
          ${bad > 0 && html`<p>${t.badRows(count(bad))}</p>`}
          <ul class="remarks" lang="en">
            ${notes.map((note) => html`<li>${note}</li>`)}
          </ul>
        <//>
      `
    }
    ${
      calibration &&
      html`
        <${CalibrationView} report=${report} found=${calibration} order=${order}>
          <a class="button" href=${councilLink(council)}>${t.seeCouncil}</a>
          ${calibration.declined && calibration.declined.code !== "too_few_labels" && may("admin") && html`<a class="button" href=${councilLink(council, "edit")}>${t.editCouncil}</a>`}
        <//>
      `
    }
    ${again && html`<${GoOn} job=${job} source=${bad ? "sheet" : undefined} />`}
    ${
      evaluation &&
      html`
        <${Evaluation} report=${evaluation} ofCandidate=${Boolean(order.candidate)}>
          ${may("admin") && (order.candidate ? html`<${Candidate} job=${job} text=${order.candidate} />` : whole && mayFollow(job) && html`<${Calibrate} job=${job} cases=${evaluation.cases} />`)}
        <//>
      `
    }
  `;
}

/** Only the one who uploaded a sheet can name it again. @param {Job} job */
const mayFollow = (job) => may("ask") && isMine(job.owner);

/** @param {{job: Job, source?: "sheet"}} props */
export function GoOn({ job, source }) {
  const t = words.value.jobs;
  if (!mayFollow(job)) return null;
  return html`
    <${Section} title=${t.again}>
      ${job.done > 0 && html`<small class="muted">${t.reused}</small>`}

      <${OrderForm} given=${following(job)} earlier=${job} source=${source} label=${t.again} />
    <//>
  `;
}

/** @param {{job: Job, cases: number}} props */
function Calibrate({ job, cases }) {
  const t = words.value.jobs;
  const fewest = fewestLabels(BOUND);
  return html`
    <${Section} title=${t.setPolicy}>
      <p>
        ${cases < fewest ? t.tooFewCases(count(fewest), count(cases)) : sentences(t.purposes.calibration, t.reused)}
      </p>
      <${OrderForm}
        given=${following(job, "calibration")}
        earlier=${job}
        source=${cases < fewest ? "sheet" : undefined}
        label=${t.start.calibration}
      />
    <//>
  `;
}

/** @param {{job: Job, text: string}} props */
function Candidate({ job, text }) {
  const { editor: t, report, jobs } = words.value;
  const name = councilOf(job.order);
  const { value: history, problem, reload } = useLoaded(() => getHistory(name), [name], POLL_MS);
  const inForce = history?.text === text;
  const overtaken = history?.versions.some(
    ({ created }) => Date.parse(created) > Date.parse(job.created),
  );
  return html`
    <${Section} title=${report.candidate}>
      <${Fold} title=${t.text}><pre>${text}</pre><//>
      ${problem && html`<${Failure} problem=${problem} onRetry=${reload} />`}
      ${inForce ? html`<${Callout} tone="yes" role="status" title=${t.candidateInForce}><p>${t.freshCases}</p><//>` : overtaken && html`<${Callout} tone="caution" title=${t.changedSince} />`}
      <div class="row">
        ${history && !inForce && html`<${PutInForce} history=${history} text=${text} replaces=${history.in_force} onChange=${reload} />`}
        <a class="button" href=${councilLink(name, inForce ? "" : "edit")}
          >${inForce ? jobs.seeCouncil : jobs.editCouncil}</a
        >
      </div>
    <//>
  `;
}
