// Says when the council has no proper model, and how to give it one.

import { html } from "/static/vendor/preact.js";
import { personas } from "../state/server.js";
import { named, words } from "../i18n/language.js";
import { Callout } from "./messages.js";

const WAYS_TO_SET_A_MODEL = ["ANTHROPIC_API_KEY=… magi up", "magi up --model ollama:MODEL"];

export function Readiness() {
  const t = words.value.agents;
  const unusable = personas.value.filter(({ state }) => state === "failed" || state === "offline");
  const loading = personas.value.filter(({ state }) => state === "loading");
  const advice = html`
    <p>${t.howToSet}</p>
    <div class="row">${WAYS_TO_SET_A_MODEL.map((way) => html`<code>${way}</code>`)}</div>
  `;
  if (unusable.length) {
    return html`<${Callout} tone="caution" title=${t.unusable}>${details(unusable)}${advice}<//>`;
  }
  if (personas.value.some(({ fallback }) => fallback)) {
    return html`
      <${Callout} tone="caution" title=${t.fallback}>
        ${details(loading)}
        <p>${t.fallbackLimits}</p>
        ${advice}
      <//>
    `;
  }
  return loading.length > 0 && html`<${Callout} title=${t.loading}>${details(loading)}<//>`;
}

/** One line for each distinct trouble, since the personas mostly share theirs. @param {Agent[]} agents */
function details(agents) {
  const { states } = words.value.agents;
  /** @param {Agent} agent */
  const trouble = ({ state, detail }) => [named(states, state), detail].filter(Boolean).join(". ");
  return [...new Set(agents.map(trouble))].map((line) => {
    const titles = agents.filter((agent) => trouble(agent) === line).map(({ title }) => title);
    return html`<p>${`${titles.join(", ")}: ${line}`}</p>`;
  });
}
