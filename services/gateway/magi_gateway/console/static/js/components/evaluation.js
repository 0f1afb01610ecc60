// What an evaluation found.

import { html } from "/static/vendor/preact.js";
import { outcomeOf } from "../model/jobs.js";
import { count, dollars, words } from "../i18n/language.js";
import { CoveragePlot, Rate } from "./coverage-plot.js";
import { Callout } from "./messages.js";
import { Mistakes } from "./mistakes.js";
import { Section } from "./section.js";
import { Table } from "./table.js";

const CONFUSIONS_SHOWN = 10;

/** @param {Share | null} share */
const rate = (share) => html`<${Rate} share=${share} />`;

/** Its children come before the mistakes, of which there may be many. @param {{report: EvaluationReport, ofCandidate: boolean, children: Children}} props */
export function Evaluation({ report, ofCandidate, children }) {
  const t = words.value.report;
  const councils = [report, ...(report.other ? [report.other] : [])].map((measures, index) => ({
    ...measures,
    name: ofCandidate ? (index ? t.present : t.candidate) : measures.council.name,
  }));
  const scores = [...councils.map(({ council, name }) => ({ ...council, name })), ...report.seats];
  return html`
    ${report.failures.map((failure) => html`<${Callout} tone="no"><p lang="en">${failure}</p><//>`)}
    ${report.comparisons.map((one) => html`<${Comparison} ...${one} against=${ofCandidate ? t.thePresent : one.against} />`)}
    <${Section} title=${t.accuracyOn(count(report.cases))}>
      <${Scores} scores=${scores} chooses=${report.chooses} />
      <${Table}
        title=${t.agreement}
        headings=${["", t.unanimous, t.whenUnanimous, t.whenSplit, words.value.shares.cost]}
        rows=${councils.map((one) => [one.name, rate(one.unanimous), rate(one.when_unanimous), rate(one.when_split), one.cost_usd === null ? "–" : dollars(one.cost_usd / one.cases)])}
      />
      <small class="muted">${t.intervals}</small>
      <ul class="remarks" lang="en">
        ${report.findings.map((finding) => html`<li>${finding}</li>`)}
      </ul>
    <//>
    <${CoveragePlot} curves=${councils} />
    ${report.chooses && html`<${Confusions} confusion=${report.confusion} />`} ${children}
    ${report.errors && html`<${Mistakes} mistakes=${report.errors} chooses=${report.chooses} />`}
  `;
}

/** @param {EvaluationReport["comparisons"][0]} props */
function Comparison({ against, accuracy, false_approvals: approvals }) {
  const t = words.value.report;
  const outcome = outcomeOf(accuracy);
  const looser = outcomeOf(approvals) === "worse";
  const tone = looser || outcome === "worse" ? "no" : outcome === "better" ? "yes" : "plain";
  return html`
    <${Callout} tone=${tone} title=${t.outcomes[outcome](against)}>
      <p>${t.contrast(count(accuracy.better), count(accuracy.worse))}</p>
      ${looser && html`<strong>${t.looser(count(approvals.worse), count(approvals.better))}</strong>`}
    <//>
  `;
}

/** @param {{scores: Score[], chooses: boolean}} props */
function Scores({ scores, chooses }) {
  const t = words.value.report;
  const rows = scores.map((score) => [
    score.name,
    rate(score.accuracy),
    ...(chooses ? [] : [rate(score.false_approvals), rate(score.false_rejections)]),
    count(score.undecided),
  ]);
  const sides = chooses ? [] : [t.falseApprovals, t.falseRejections];
  return html`<${Table}
    title=${t.accuracy}
    headings=${["", t.accuracy, ...sides, t.undecided]}
    rows=${rows}
  />`;
}

/** @param {{confusion: Measures["confusion"]}} props */
function Confusions({ confusion }) {
  const { report: t, rulings } = words.value;
  const rows = confusion
    .filter(({ truth, verdict }) => truth !== verdict)
    .sort((a, b) => b.cases - a.cases)
    .slice(0, CONFUSIONS_SHOWN)
    .map(({ truth, verdict, cases }) => [truth, verdict ?? rulings.held, count(cases)]);
  if (!rows.length) return null;
  return html`<${Section} title=${t.confusions}
    ><${Table} title=${t.confusions} headings=${[t.label, t.ruled, t.cases]} rows=${rows}
  /><//>`;
}
