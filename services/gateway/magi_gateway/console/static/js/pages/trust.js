// How far each council can be trusted.

import { html, useState } from "/static/vendor/preact.js";
import { getTrust } from "../api/catalogue.js";
import { Field, typed } from "../components/fields.js";
import { useLoaded, useTitle } from "../components/hooks.js";
import { Failure, Loading } from "../components/messages.js";
import { TrustCard } from "../components/trust-card.js";
import { may } from "../state/me.js";
import { councilLink, go } from "../state/route.js";
import { words } from "../i18n/language.js";

const POLL_MS = 10_000;

export function TrustPage() {
  const t = words.value;
  const { value: councils, problem, reload } = useLoaded(getTrust, [], POLL_MS);
  useTitle(t.nav.trust);
  const sorted = councils?.toSorted(
    (a, b) =>
      Number(!a.policy) - Number(!b.policy) ||
      b.labels - a.labels ||
      Number(b.council === "default") - Number(a.council === "default"),
  );
  return html`
    <div class="page">
      <h1>${t.nav.trust}</h1>
      <p class="muted">${t.trust.lead}</p>
      ${problem ? html`<${Failure} problem=${problem} onRetry=${reload} />` : !councils && html`<${Loading} />`}
      ${sorted?.map((one) => html`<${Listed} key=${one.council} trust=${one} />`)}
      ${councils && may("admin") && html`<${NewCouncil} />`}
    </div>
  `;
}

/** @param {{trust: CouncilTrust}} props */
function Listed({ trust }) {
  const link = councilLink(trust.council);
  return html`
    <${TrustCard} trust=${trust} title=${html`<a href=${link}>${trust.council}</a>`}>
      ${trust.state !== "active" && may("admin") && html`<a class="button" href=${link}>${words.value.trust.setUp}</a>`}
    <//>
  `;
}

function NewCouncil() {
  const t = words.value.editor;
  const [name, setName] = useState("");
  /** @param {SubmitEvent} event */
  function open(event) {
    event.preventDefault();
    go(councilLink(name, "edit"));
  }
  return html`
    <form class="row new-council" onSubmit=${open}>
      <${Field} label=${t.newName}>
        <input
          required
          maxlength="40"
          pattern="[a-z][a-z0-9_\\-]*"
          title=${t.nameRule}
          value=${name}
          onInput=${typed(setName)}
        />
      <//>
      <button>${t.create}</button>
    </form>
  `;
}
