// One council: how it is doing, its precedents, and its file.

import { html } from "/static/vendor/preact.js";
import { CouncilEditor } from "../components/council-editor.js";
import { useLoaded, useTitle } from "../components/hooks.js";
import { Callout, Failure, Loading } from "../components/messages.js";
import { NextStep } from "../components/next-step.js";
import { PrecedentList } from "../components/precedents.js";
import { Shares } from "../components/shares.js";
import { TrustCard } from "../components/trust-card.js";
import { getEvidence } from "../state/evidence.js";
import { may } from "../state/me.js";
import { councilLink } from "../state/route.js";
import { councils } from "../state/server.js";
import { stock, words } from "../i18n/language.js";

const POLL_MS = 10_000;

/** @param {{name: string, tab: string}} props */
export function CouncilPage({ name, tab }) {
  const t = words.value.trust;
  const council = councils.value.find((one) => one.name === name);
  const tabs = {
    ...(council && { "": t.tabs.overview, precedents: t.tabs.precedents }),
    ...(may("admin") && { edit: t.tabs.edit }),
  };
  const shown = Object.hasOwn(tabs, tab) ? tab : "";
  useTitle(name);
  return html`
    <div class="page">
      <a class="back" href="#/trust">${t.all}</a>
      <h1>${name}</h1>
      ${council?.description && html`<p class="muted" dir="auto">${stock(council.description)}</p>`}
      <nav class="tabs" aria-label=${name}>
        ${Object.entries(tabs).map(([one, text]) => html`<a href=${councilLink(name, one)} aria-current=${one === shown ? "page" : undefined}>${text}</a>`)}
      </nav>
      ${shown === "" && html`<${Overview} name=${name} takesSheets=${!council?.findings} />`}
      ${shown === "precedents" && html`<${PrecedentList} council=${council} />`}
      ${shown === "edit" && html`<${CouncilEditor} name=${name} />`}
    </div>
  `;
}

/** @param {{name: string, takesSheets: boolean}} props */
function Overview({ name, takesSheets }) {
  const t = words.value.trust;
  const { value: evidence, problem, reload } = useLoaded(() => getEvidence(name), [name], POLL_MS);
  const failure = problem && html`<${Failure} problem=${problem} onRetry=${reload} />`;
  if (!evidence) return failure || html`<${Loading} />`;
  if (!evidence.trust) return html`<${Callout} title=${t.noSuchCouncil} />`;
  return html`
    ${failure}
    <${TrustCard} trust=${evidence.trust} title=${t.standing} />
    <${NextStep} evidence=${evidence} takesSheets=${takesSheets} onChange=${reload} />
    <${Shares} council=${name} />
  `;
}
