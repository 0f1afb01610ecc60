// What a calibration found, and whether it became the policy.

import { html } from "/static/vendor/preact.js";
import { count, named, percent, sentences, words } from "../i18n/language.js";
import { strengthInWords } from "./coverage-plot.js";
import { Fold } from "./fold.js";
import { Callout } from "./messages.js";
import { Table } from "./table.js";

/** @param {{report: JobReport, found: Calibration, order: Order, children: Children}} props */
export function CalibrationView({ report, found, order, children }) {
  const { calibration: t, report: figures } = words.value;
  const { fit, declined, rungs, ladder = [] } = found;
  const whyNotSet = order.dry_run
    ? t.dryRun
    : report.bad_rows || report.failed
      ? t.missing
      : report.policy_note;
  const rows = rungs.map((rung) => [
    strengthInWords(rung.threshold),
    count(rung.covered),
    count(rung.errors),
    rung.bound === null ? "–" : percent(rung.bound, 1),
    rung.passed ? t.passed : t.failed,
  ]);
  return html`
    ${
      fit &&
      html`
        <${Callout}
          tone=${report.policy_set ? "yes" : "caution"}
          title=${report.policy_set ? t.set : t.notSet}
        >
          ${!report.policy_set && html`<p>${whyNotSet}</p>`}
          <${FitInWords} fit=${fit} />
          <div class="row">${children}</div>
        <//>
      `
    }
    ${
      declined &&
      html`
        <${Callout} tone="caution" title=${named(t.declined, declined.code)}>
          <p>
            ${sentences(declined.labels_needed ? t.needs(count(declined.labels_needed), count(found.labels)) : t.improve, t.unchanged)}
          </p>
          <div class="row">${children}</div>
        <//>
      `
    }
    <${Fold} title=${t.details} open=${Boolean(declined && !declined.labels_needed)}>
      ${[...ladder, declined?.message].map((line) => line && html`<p lang="en">${line}</p>`)}
      ${rows.length > 0 && html`<${Table} title=${t.details} headings=${[figures.threshold, t.covered, t.errors, t.bound, t.test]} rows=${rows} />`}
    <//>
  `;
}

/** What a policy lets precedents and seats decide, and on what evidence. @param {{fit: Fit}} props */
export function FitInWords({ fit }) {
  const t = words.value.calibration;
  const { rung, alone } = fit.precedents ?? {};
  /** @param {{cases: number, covered: number, errors: number}} tested */
  const evidence = ({ cases, covered, errors }) =>
    t.evidence(count(cases), count(covered), count(errors));
  return html`
    <p>${t.promise(percent(fit.confidence, 2), percent(fit.max_error, 2))}</p>
    ${rung && html`<small>${sentences(t.byPrecedent, evidence(rung), typeof rung.false_approvals === "number" && t.falseApprovals(count(rung.false_approvals)))}</small>`}
    <small
      >${alone ? t.notBySeats : sentences(t.bySeats(strengthInWords(fit.threshold)), evidence(fit))}</small
    >
  `;
}
