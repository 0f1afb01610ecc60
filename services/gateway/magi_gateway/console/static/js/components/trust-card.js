// How much a council decides alone, and how often it is then wrong.

import { html, useId } from "/static/vendor/preact.js";
import { may } from "../state/me.js";
import { count, named, percent, when, words } from "../i18n/language.js";
import { Badge } from "./badge.js";
import { FitInWords } from "./calibration.js";
import { Callout } from "./messages.js";

/** @param {{trust: CouncilTrust, title: Children, children?: Children}} props */
export function TrustCard({ trust, title, children }) {
  const t = words.value.trust;
  const { state, policy, coverage, error, drift, audits_waiting: audits } = trust;
  const fit = policy?.fit;
  const id = useId();
  const alarms = state === "void" ? ["void"] : drift;
  const facts = [
    t.labels(count(trust.labels), count(trust.sampled_labels)),
    policy && t.policy(when(policy.created), policy.by, percent(policy.audit_rate, 1)),
  ];
  return html`
    <section class="trust card" aria-labelledby=${id}>
      <div class="row spread">
        <h2 id=${id}>${title}</h2>
        <${Badge} keyword="trust:${state}">${named(t.states, state)}<//>
      </div>
      ${alarms.map((alarm) => html`<${Callout} tone="no" role="alert" title=${named(t.alarms, alarm)} />`)}
      ${state === "active" && fit ? html`<${FitInWords} fit=${fit} />` : html`<p>${named(t.meanings, state)}</p>`}
      ${
        (policy || error) &&
        html`
          <dl class="measures">
            <${Measure}
              name=${t.coverage}
              share=${coverage}
              mark=${fit && expectedCoverage(fit)}
              markName=${t.expected}
              top=${1}
            />
            <${Measure}
              name=${t.error}
              share=${error}
              mark=${fit?.max_error}
              markName=${t.bound}
              top=${Math.min(1, Math.ceil(10 * Math.max(error?.high ?? 0, 2 * (fit?.max_error ?? 0.1))) / 10)}
            />
          </dl>
        `
      }
      ${fit && state === "active" && html`<small>${t.noDrift}</small>`}
      <div class="row spread">
        <small class="muted">${facts.filter(Boolean).join(" · ")}</small>
        <div class="row">
          ${audits > 0 && may("approve") && html`<a class="button" href="#/inbox?kind=audit">${t.audits(count(audits))}</a>`}${children}
        </div>
      </div>
    </section>
  `;
}

/** Precedents take a case first, and the seats get what they leave. @param {Fit} fit */
function expectedCoverage({ covered, cases, precedents }) {
  const first = precedents?.rung ? precedents.rung.covered / precedents.rung.cases : 0;
  return precedents?.alone ? first : first + ((1 - first) * covered) / cases;
}

/** A rate and its interval, against what the policy was fitted to. @param {{name: string, share: Share | null, mark?: number | null, markName: string, top: number}} props */
function Measure({ name, share, mark, markName, top }) {
  const t = words.value.trust;
  /** @param {number} rate */
  const at = (rate) => `${(100 * rate) / top}%`;
  return html`
    <div>
      <dt>${name}</dt>
      <dd>
        <div class="row spread">
          <b>${share ? percent(share.rate, 1) : "–"}</b>
          ${mark && html`<small class="mark">${`${markName} ${percent(mark, 1)}`}</small>`}
        </div>
        <svg class="interval" aria-hidden="true">
          <rect class="track" y="8" width="100%" height="8" rx="4" />
          ${
            share &&
            html`
              <rect
                class="range"
                x=${at(share.low)}
                y="8"
                width=${at(share.high - share.low)}
                height="8"
                rx="4"
              />
              <circle cx=${at(share.rate)} cy="12" r="6" />
            `
          }
          ${mark && html`<line x1=${at(mark)} x2=${at(mark)} y2="24" />`}
          <text y="38">${percent(0)}</text>
          <text x="100%" y="38" text-anchor="end">${percent(top)}</text>
        </svg>
        <small class="muted">
          ${share ? t.share(count(share.count), count(share.of), percent(share.low, 1), percent(share.high, 1)) : t.noData}
        </small>
      </dd>
    </div>
  `;
}
