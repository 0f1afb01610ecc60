// One case in a conversation: the question, the seats, and how it ended.

import { html, useState } from "/static/vendor/preact.js";
import { exportCase } from "../api/http.js";
import { edit, erase, retry } from "../state/actions.js";
import { lastRuling, watch } from "../state/conversation.js";
import { compose } from "../state/draft.js";
import { caseLink } from "../state/route.js";
import { isDemo } from "../state/server.js";
import { isOpen, isStored } from "../turn.js";
import { named, when, words } from "../words/language.js";
import { Action } from "./action.js";
import { Outcome } from "./badge.js";
import { Export } from "./export.js";
import { Icon } from "./icon.js";
import { Callout, Failure } from "./messages.js";
import { Cost, Ruling } from "./ruling.js";
import { SeatCard } from "./seat.js";

/** @param {{turn: Turn}} props */
export function TurnView({ turn }) {
  const t = words.value;
  const { final, usage, error, notice } = turn;
  const seats = turn.status === "unsent" ? [] : turn.seats;
  return html`
    <article class="turn" id="case-${turn.id}" data-mode=${turn.mode}>
      <${Asked} turn=${turn} />
      ${error && turn.status !== "cancelled" && html`<${Setback} turn=${turn} problem=${error} />`}
      ${notice && html`<${Callout} tone="caution">${notice}<//>`}
      <div class="seats">
        ${seats.map((seat) => html`<${SeatCard} key=${seat.name} seat=${seat} turn=${turn} />`)}
      </div>
      ${
        final &&
        html`
          <${Ruling} final=${final} usage=${usage}>
            ${
              lastRuling.value === turn &&
              !isDemo.value &&
              html`
                <button onClick=${() => compose({ mode: "followup" })}>
                  <${Icon} name="speech" />${t.ruling.followUp}
                </button>
              `
            }
          <//>
        `
      }
      ${isStored(turn) && html`<${Tools} turn=${turn} />`}
    </article>
  `;
}

/** @param {{turn: Turn}} props */
function Asked({ turn }) {
  const t = words.value;
  const context = turn.request?.context;
  const long = turn.question.length > 240;
  return html`
    <header class="asked">
      <div class="row">
        <span class="eyebrow">${named(t.modes, turn.mode)}</span>
        <time class="muted" datetime=${turn.timestamp}>${when(turn.timestamp)}</time>
        <span class="outcome" role="status">
          <${Outcome} status=${turn.status} verdict=${turn.final?.verdict} />
        </span>
      </div>
      <h2 class="verbatim" dir="auto" data-long=${long} tabindex=${long ? 0 : undefined}>
        ${turn.question || t.turn.noQuestion}
      </h2>
      ${
        context &&
        html`
          <details class="fold">
            <summary>${t.composer.context}</summary>
            <pre tabindex="0">${context}</pre>
          </details>
        `
      }
    </header>
  `;
}

/** @param {{turn: Turn, problem: Problem}} props */
function Setback({ turn, problem }) {
  const canRetry = turn.request && !isOpen(turn) && !isDemo.value;
  return html`
    <${Failure} problem=${problem} onRetry=${canRetry && (() => retry(turn))}>
      ${!isStored(turn) && html`<button onClick=${() => edit(turn)}>${words.value.turn.edit}</button>`}
    <//>
  `;
}

/** @param {{turn: Turn}} props */
function Tools({ turn }) {
  const t = words.value.turn;
  const { id, usage, final } = turn;
  const closed = !isOpen(turn);
  const confirm = { title: t.deleteTitle, warning: t.deleteWarning };
  return html`
    <footer class="tools">
      ${closed && usage && !final && html`<${Cost} usage=${usage} />`}
      ${final && !turn.seq && html`<button class="quiet" onClick=${() => watch(id)}>${t.showAnalysis}</button>`}
      <${CopyLink} href=${caseLink(id)} />
      ${
        closed &&
        html`<${Export}
          name="magi-${id}"
          fetchAs=${(/** @type {string} */ format) => exportCase(id, format)}
        />`
      }
      ${
        closed &&
        !isDemo.value &&
        html`<${Action} look="quiet" label=${t.delete} confirm=${confirm} run=${() => erase(id)} />`
      }
    </footer>
  `;
}

/** Over plain HTTP there is no clipboard, and this is a link like any other. @param {{href: string}} props */
function CopyLink({ href }) {
  const t = words.value.turn;
  const [copied, setCopied] = useState(false);
  /** @param {On<HTMLAnchorElement, MouseEvent>} event */
  async function copy(event) {
    if (event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    await navigator.clipboard.writeText(event.currentTarget.href);
    setCopied(true);
    setTimeout(() => setCopied(false), 2000);
  }
  if (!navigator.clipboard) return html`<a class="button quiet" href=${href}>${t.link}</a>`;
  return html`
    <a class="button quiet" href=${href} aria-live="polite" onClick=${copy}>
      ${copied ? t.copied : t.copyLink}
    </a>
  `;
}
