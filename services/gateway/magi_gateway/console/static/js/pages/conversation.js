// A case, among the other turns of its conversation.

import { html, useEffect, useLayoutEffect } from "/static/vendor/preact.js";
import { Action } from "../components/action.js";
import { Composer } from "../components/composer.js";
import { useTitle } from "../components/hooks.js";
import { Icon } from "../components/icon.js";
import { Callout, Failure, Loading } from "../components/messages.js";
import { Readiness } from "../components/readiness.js";
import { TurnView } from "../components/turn.js";
import { clear, open } from "../state/actions.js";
import { alone, load, loadProblem, owner, turns } from "../state/conversation.js";
import { may } from "../state/me.js";
import { isMine } from "../state/permissions.js";
import { isDemo } from "../state/server.js";
import { isStored } from "../model/turn.js";
import { words } from "../i18n/language.js";

/** @param {{id: string}} props */
export function ConversationPage({ id }) {
  const t = words.value;
  const linked = turns.value.find((turn) => turn.id === id);
  useTitle(linked?.question);
  useLayoutEffect(() => void open(id), [id]);
  // Earlier turns may be loaded above the linked one after it is first drawn.
  const place = linked ? turns.value.indexOf(linked) : -1;
  useEffect(() => {
    if (place > 0) document.getElementById(`case-${id}`)?.scrollIntoView();
    else scrollTo(0, 0);
  }, [id, place]);

  if (loadProblem.value) {
    return html`<${Failure} problem=${loadProblem.value} onRetry=${() => load(id)} />`;
  }
  if (!linked) return html`<${Loading} />`;
  return html`
    <div class="conversation">
      <h1 class="unseen">${t.conversation.title}</h1>
      ${alone.value && html`<${Callout}>${isMine(owner.value) ? t.conversation.alone : t.conversation.theirs(owner.value ?? "")}<//>`}
      ${turns.value.map((turn) => html`<${TurnView} key=${turn.id} turn=${turn} />`)}
      ${
        isDemo.value
          ? html`<a class="button more" href="#/">${t.demo.all}</a>`
          : may("ask") && html`<${Readiness} /><${Dock} conversationId=${linked.conversationId} />`
      }
    </div>
  `;
}

/** @param {{conversationId: string}} props */
function Dock({ conversationId }) {
  const t = words.value.conversation;
  const confirm = { title: t.clearTitle, warning: t.clearWarning };
  const run = () => clear(conversationId);
  return html`
    <div class="dock">
      <${Composer} conversationId=${alone.value ? "" : conversationId} />
      <div class="row">
        <a class="button quiet" href="#/"><${Icon} name="plus" />${t.new}</a>
        ${
          !alone.value &&
          turns.value.some(isStored) &&
          html`<${Action}
            look="quiet"
            icon="cross"
            label=${t.clear}
            confirm=${confirm}
            run=${run}
          />`
        }
      </div>
    </div>
  `;
}
