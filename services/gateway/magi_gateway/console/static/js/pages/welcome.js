import { html, useLayoutEffect } from "/static/vendor/preact.js";
import { Composer } from "../components/composer.js";
import { useTitle } from "../components/hooks.js";
import { Callout } from "../components/messages.js";
import { Panel } from "../components/panel.js";
import { Readiness } from "../components/readiness.js";
import { leave } from "../state/conversation.js";
import { compose, draft } from "../state/draft.js";
import { outbox } from "../state/outbox.js";
import { caseLink } from "../state/route.js";
import { agents } from "../state/server.js";
import { COUNCIL } from "../model/turn.js";
import { named, words } from "../i18n/language.js";

export function WelcomePage() {
  const t = words.value;
  useTitle();
  useLayoutEffect(leave, []);
  const plates = COUNCIL.map((seat) => {
    const state = agents.value.find(({ name }) => name === seat.agent)?.state;
    return { ...seat, text: state ? named(t.agents.states, state) : "…" };
  });
  return html`
    <div class="welcome">
      <${Panel} plates=${plates} />
      <h1>${t.welcome.title}</h1>
      <p class="lead">${t.welcome.lead}</p>
      <${Readiness} />
      <${Unsent} />
      <${Composer} />
      <${Examples} />
    </div>
  `;
}

/** They are in no history, so this is the only way back to them. */
function Unsent() {
  const requests = Object.values(outbox.value);
  if (!requests.length) return null;
  return html`
    <${Callout} tone="caution" title=${words.value.statuses.unsent}>
      ${requests.map(({ case_id, question }) => html`<a class="quoted" dir="auto" href=${caseLink(case_id)}>${question}</a>`)}
    <//>
  `;
}

/** One takes the place of another, and never of the user's own words. */
function Examples() {
  const { examples } = words.value.welcome;
  const typed = draft.value.question.trim();
  const disabled = typed !== "" && !examples.includes(typed);
  return html`
    <div class="examples">
      ${examples.map((question) => html`<button disabled=${disabled} onClick=${() => compose({ question })}>${question}</button>`)}
    </div>
  `;
}
