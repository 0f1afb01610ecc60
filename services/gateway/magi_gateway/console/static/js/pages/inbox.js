// One box for anything, and one list of all that waits for the person.

import { html, useEffect, useState } from "/static/vendor/preact.js";
import { listRecords } from "../api/inbox.js";
import { Badge } from "../components/badge.js";
import { sends, typed } from "../components/fields.js";
import { useLoaded, useTitle } from "../components/hooks.js";
import { Icon } from "../components/icon.js";
import { InputRow } from "../components/input.js";
import { Failure } from "../components/messages.js";
import { KeyHelp, Soonest, WaitingList } from "../components/waiting-list.js";
import { isReturning, useKeptPlace } from "../components/waiting-place.js";
import * as state from "../state/inbox.js";
import { may } from "../state/me.js";
import { recordLink } from "../state/route.js";
import { waitingCount } from "../state/waiting.js";
import { words } from "../i18n/language.js";

const RECENT = "6";
const POLL_MS = 2000;

/** @param {{filters: Record<string, string>}} props */
export function InboxPage({ filters }) {
  const t = words.value;
  useKeptPlace(filters);
  useTitle(t.nav.inbox);
  return html`
    <div class="page wide">
      <h1>${t.nav.inbox}</h1>
      ${may("ask") && html`<${InputBox} />`}
      <div class="columns">
        <${WaitingList} filters=${filters} />
        <div class="stack"><${Undelivered} /><${Soonest} /><${Recent} /><${KeyHelp} /></div>
      </div>
    </div>
  `;
}

function InputBox() {
  const { inbox: t, composer } = words.value;
  const text = state.inboxDraft.value;
  const [returning] = useState(isReturning);
  useEffect(() => {
    if (!returning && !matchMedia("(pointer: coarse)").matches)
      document.getElementById("input")?.focus();
  }, []);
  /** @param {Event} event */
  function submit(event) {
    event.preventDefault();
    state.submitInput();
  }
  return html`
    <form class="composer one-line card" onSubmit=${submit}>
      <textarea
        id="input"
        class="main-box"
        rows="1"
        dir="auto"
        enterkeyhint="send"
        aria-label=${t.input}
        placeholder=${t.placeholder}
        value=${text}
        onInput=${typed((value) => (state.inboxDraft.value = value))}
        onKeyDown=${(/** @type {KeyboardEvent} */ event) => sends(event) && submit(event)}
      />
      <button class="primary shrinks" disabled=${!text.trim()}>
        <${Icon} name="send" /><span>${composer.send}</span>
      </button>
    </form>
  `;
}

/** Beside the list and not above it, where it would push the cards down. */
function Undelivered() {
  return state.unsent.value.map(
    (input) =>
      input.problem &&
      html`
        <${Failure} key=${input.id} problem=${input.problem} onRetry=${() => state.deliver(input)}>
          <button onClick=${() => state.takeBack(input)}>${words.value.inbox.edit}</button>
          <q class="clamped">${input.content.slice(0, 300)}</q>
        <//>
      `,
  );
}

function Recent() {
  const { inbox: t, records } = words.value;
  const unsent = state.unsent.value.filter(({ problem }) => !problem);
  const keys = [unsent.length, waitingCount.value];
  const load = () => listRecords("inputs", { limit: RECENT });
  const { value: page, reload } = useLoaded(load, keys, POLL_MS);
  const inputs = page?.items ?? [];
  const unlisted = unsent.filter(({ id }) => !inputs.some((input) => input.id === id));
  return html`
    <div class="stack">
      <div class="row spread">
        <h2>${t.recent}</h2>
        <a href=${recordLink("inputs")}>${t.allInputs}</a>
      </div>
      ${page && !inputs.length && !unlisted.length && html`<p class="muted">${t.noInputs}</p>`}
      <ul class="inputs">
        ${unlisted.map(
          ({ id, content }) => html`
            <li key=${id} class="card">
              <p class="clamped" dir="auto">${content.slice(0, 300)}</p>
              <div><${Badge} keyword="classifying">${records.statuses.classifying}<//></div>
            </li>
          `,
        )}
        ${inputs.map((input) => html`<${InputRow} key=${input.id} input=${input} onChange=${reload} />`)}
      </ul>
    </div>
  `;
}
