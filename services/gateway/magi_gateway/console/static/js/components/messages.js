// The ways in which the console tells of waiting, caveats and failures.

import { html } from "/static/vendor/preact.js";
import { named, words } from "../i18n/language.js";
import { Action } from "./action.js";
import { Fold } from "./fold.js";
import { Icon } from "./icon.js";

export const Loading = () =>
  html`<p class="loading" role="status"><${Icon} name="spinner" />${words.value.loading}</p>`;

/** @param {{title?: string, tone?: string, role?: string, children?: Children}} props */
export const Callout = ({ title, tone = "plain", role, children }) => html`
  <div class="callout" data-tone=${tone} role=${role}>
    <${Icon} name=${tone === "plain" ? "info" : tone === "yes" ? "check" : "warning"} />
    <div>${title && html`<strong>${title}</strong>`}${children}</div>
  </div>
`;

/** A problem's cause, and any buttons that may mend it. @param {{problem: Problem, onRetry?: () => unknown, children?: Children}} props */
export function Failure({ problem, onRetry, children }) {
  const t = words.value;
  return html`
    <${Callout} tone="caution" role="alert" title=${named(t.problems, problem.code)}>
      <${Explanation} problem=${problem} />
      <div class="row">
        ${onRetry && html`<${Action} label=${t.retry} run=${async () => onRetry()} />`}${children}
      </div>
    <//>
  `;
}

/** The server writes English. Another language may have its own words for a code, which then come first. @param {{problem: Problem}} props */
export function Explanation({ problem: { code, message } }) {
  const { explanations, original } = words.value;
  const own = explanations.get(code);
  if (!own) return message && html`<p>${message}</p>`;
  return html`
    <p>${own}</p>
    <${Fold} look="original" title=${original}><p lang="en">${message}</p><//>
  `;
}
