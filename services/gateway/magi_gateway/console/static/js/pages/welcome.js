import { html, useLayoutEffect } from "/static/vendor/preact.js";
import { Composer } from "../components/composer.js";
import { useTitle } from "../components/hooks.js";
import { Panel } from "../components/panel.js";
import { Readiness } from "../components/readiness.js";
import { leave } from "../state/conversation.js";
import { compose } from "../state/draft.js";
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
      <${Composer} />
      <div class="examples">
        ${t.welcome.examples.map(
          (question) => html`<button onClick=${() => compose({ question })}>${question}</button>`,
        )}
      </div>
    </div>
  `;
}
