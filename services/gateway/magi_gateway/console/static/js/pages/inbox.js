// One box for anything, and one list of all that waits for the person.

import { html, useEffect } from "/static/vendor/preact.js";
import { listRecords } from "../api/inbox.js";
import { Badge } from "../components/badge.js";
import { sends, typed } from "../components/fields.js";
import { useLoaded, useTitle } from "../components/hooks.js";
import { Icon } from "../components/icon.js";
import { InputRow } from "../components/input.js";
import { Callout, Failure, Loading } from "../components/messages.js";
import { PendingCard } from "../components/pending.js";
import { RouteCard } from "../components/route.js";
import { TodoCard } from "../components/todo.js";
import * as state from "../state/inbox.js";
import { caseLink, recordLink } from "../state/route.js";
import { count, words } from "../i18n/language.js";

const RECENT = "6";
const POLL_MS = 2000;

export function InboxPage() {
  const t = words.value;
  useTitle(t.nav.inbox);
  return html`
    <div class="page wide">
      <h1>${t.nav.inbox}</h1>
      <${InputBox} />
      <div class="columns"><${Waiting} /><${Recent} /></div>
    </div>
  `;
}

function InputBox() {
  const { inbox: t, composer } = words.value;
  const text = state.inboxDraft.value;
  useEffect(() => {
    if (!matchMedia("(pointer: coarse)").matches) document.getElementById("input")?.focus();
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
    ${state.unsent.value.map(
      (input) =>
        input.problem &&
        html`
          <${Failure}
            key=${input.id}
            problem=${input.problem}
            onRetry=${() => state.deliver(input)}
          >
            <button onClick=${() => state.takeBack(input)}>${t.edit}</button>
            <q class="clamped">${input.content.slice(0, 300)}</q>
          <//>
        `,
    )}
  `;
}

/** Oldest first, so that what is new never moves what the person is about to press. */
function Waiting() {
  const t = words.value.inbox;
  const inbox = state.inbox.value;
  const problem = state.inboxProblem.value;
  const { inputs = [], todos = [], pending = [] } = inbox ?? {};
  /** @param {Item} item */
  const linkOf = ({ case_id }) => case_id && caseLink(case_id);
  const cards = [
    ...inputs.map((one) => ({
      ts: one.created,
      card: html`<${RouteCard} key=${one.id} input=${one} link=${linkOf(one)} />`,
    })),
    ...todos.map((one) => ({
      ts: one.created,
      card: html`<${TodoCard} key=${one.id} todo=${one} link=${linkOf(one)} />`,
    })),
    ...pending.map((one) => ({
      ts: one.ts,
      card: html`<${PendingCard} key=${one.id} pending=${one} />`,
    })),
  ].sort((a, b) => Date.parse(a.ts) - Date.parse(b.ts));
  return html`
    <div class="stack">
      <h2>${t.waiting}${cards.length > 0 && html`<b class="count">${count(cards.length)}</b>`}</h2>
      ${problem && html`<${Failure} problem=${problem} onRetry=${state.refreshInbox} />`}
      ${inbox?.notice && html`<${Callout} tone="caution">${inbox.notice}<//>`}
      ${!inbox && !problem && html`<${Loading} />`}
      ${inbox && !cards.length && html`<p class="empty card"><${Icon} name="check" />${t.empty}</p>`}
      ${cards.map(({ card }) => card)} ${inbox?.more && html`<p class="muted">${t.more}</p>`}
    </div>
  `;
}

function Recent() {
  const { inbox: t, records } = words.value;
  const unsent = state.unsent.value.filter(({ problem }) => !problem);
  const keys = [unsent.length, state.waitingCount.value];
  const { value: page } = useLoaded(() => listRecords("inputs", { limit: RECENT }), keys, POLL_MS);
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
        ${inputs.map((input) => html`<${InputRow} key=${input.id} input=${input} />`)}
      </ul>
    </div>
  `;
}
