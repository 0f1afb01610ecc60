// How far each council can be trusted: how much it decides alone, and how often it is then wrong.

import { html, useId } from "/static/vendor/preact.js";
import { getTrust } from "../api/catalogue.js";
import { Badge } from "../components/badge.js";
import { useLoaded, useTitle } from "../components/hooks.js";
import { Callout, Failure, Loading } from "../components/messages.js";
import { count, named, percent, when, words } from "../i18n/language.js";

const POLL_MS = 10_000;

export function TrustPage() {
  const t = words.value;
  const { value: councils, problem, reload } = useLoaded(getTrust, [], POLL_MS);
  useTitle(t.nav.trust);
  const sorted = councils?.toSorted(
    (a, b) => Number(!a.policy) - Number(!b.policy) || b.labels - a.labels,
  );
  return html`
    <div class="page">
      <h1>${t.nav.trust}</h1>
      <p class="muted">${t.trust.lead}</p>
      ${problem ? html`<${Failure} problem=${problem} onRetry=${reload} />` : !councils && html`<${Loading} />`}
      ${sorted?.map((one) => html`<${CouncilCard} key=${one.council} trust=${one} />`)}
    </div>
  `;
}

/** @param {{trust: CouncilTrust}} props */
function CouncilCard({ trust }) {
  const t = words.value.trust;
  const { council, state, message, policy, coverage, error, drift, audits_waiting: audits } = trust;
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
        <h2 id=${id}>${council}</h2>
        <${Badge} keyword="trust:${state}">${named(t.states, state)}<//>
      </div>
      ${alarms.map((alarm) => html`<${Callout} tone="no" role="alert" title=${named(t.alarms, alarm)} />`)}
      <p lang="en">${message}</p>
      ${
        (policy || error) &&
        html`
          <dl class="measures">
            <${Measure}
              name=${t.coverage}
              share=${coverage}
              mark=${fit && fit.covered / fit.cases}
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
      ${fit && html`<small>${t.fit(count(fit.cases), count(fit.covered), count(fit.errors), percent(fit.confidence, 1))}</small>`}
      ${fit && state === "active" && html`<small>${t.noDrift}</small>`}
      <div class="row spread">
        <small class="muted">${facts.filter(Boolean).join(" · ")}</small>
        ${audits > 0 && html`<a class="button" href="#/inbox?kind=audit">${t.audits(count(audits))}</a>`}
      </div>
    </section>
  `;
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
