// One case in a conversation: the question, the seats, and how it ended.

import { html, useState } from "/static/vendor/preact.js";
import { exportCase, getRecording } from "../api/cases.js";
import { kindOf } from "../model/ballot.js";
import { isOpen, isStored, unanswered } from "../model/turn.js";
import { edit, erase, retry } from "../state/actions.js";
import { lastRuling, watch } from "../state/conversation.js";
import { compose } from "../state/draft.js";
import { caseLink } from "../state/route.js";
import { councils, isDemo } from "../state/server.js";
import { named, when, words } from "../i18n/language.js";
import { Action } from "./action.js";
import { WaitingCard } from "./waiting-card.js";
import { ApprovalCard, QuestionCard } from "./agent-requests.js";
import { Attachments } from "./attachments.js";
import { Outcome } from "./badge.js";
import { Export, save } from "./export.js";
import { Fold } from "./fold.js";
import { Handoffs } from "./handoffs.js";
import { Icon } from "./icon.js";
import { Labelling } from "./labelling.js";
import { Material, Metadata } from "./material.js";
import { Callout, Failure } from "./messages.js";
import { RouteOfCase } from "./route.js";
import { Cost, Ruling } from "./ruling.js";
import { SeatCard } from "./seat.js";
import { PersonRules, Sides } from "./split.js";
import { TaskView } from "./task.js";
import { AskedTerms } from "./terms.js";

/** Until the votes are counted, a named council's terms are known only from the catalogue. @param {Turn} turn @returns {Terms} */
function termsIn({ mode, final, proposed, request }) {
  const sat = (final ?? proposed)?.council;
  if (sat || !request || mode !== "judge") return sat ?? {};
  if (kindOf(request) !== "yes_no") return request;
  return councils.value.find(({ name }) => name === (request.council ?? "default")) ?? {};
}

/** @param {{turn: Turn}} props */
export function TurnView({ turn }) {
  const t = words.value;
  const { id, final, usage, error, notice } = turn;
  const seats = turn.status === "unsent" ? [] : turn.seats;
  const onServer = isStored(turn) && !isDemo.value;
  return html`
    <article class="turn" id="case-${id}" data-mode=${turn.mode}>
      <${Asked} turn=${turn} />
      ${error && turn.status !== "cancelled" && html`<${Setback} turn=${turn} problem=${error} />`}
      ${notice && html`<${Callout} tone="caution">${notice}<//>`}
      <${Waits} turn=${turn} />
      ${
        turn.mode === "task"
          ? seats.map((seat) => html`<${TaskView} key=${seat.name} seat=${seat} turn=${turn} />`)
          : html`
              <div class="seats">
                ${seats.map((seat) => html`<${SeatCard} key=${seat.name} seat=${seat} turn=${turn} rubric=${termsIn(turn).rubric} />`)}
              </div>
            `
      }
      ${
        final &&
        html`
          <${Ruling} final=${final} usage=${usage}>
            ${
              lastRuling.value === turn &&
              onServer &&
              html`
                <button onClick=${() => compose({ mode: "followup" })}>
                  <${Icon} name="speech" />${t.ruling.followUp}
                </button>
              `
            }
          <//>
        `
      }
      ${
        onServer &&
        html`
          <div class="afterwards">
            ${final && turn.seq > 0 && turn.status === "completed" && html`<${Labelling} id=${id} final=${final} />`}
            <${Fold} title=${t.handoffs.title}><${Handoffs} turn=${turn} /><//>
          </div>
        `
      }
      ${isStored(turn) && html`<${Tools} turn=${turn} />`}
    </article>
  `;
}

/** All that the case wants of a person. @param {{turn: Turn}} props */
function Waits({ turn }) {
  const wait = isOpen(turn) && !turn.final && turn.wait;
  const votes = turn.seats.flatMap(({ vote }) => vote ?? []);
  return html`
    ${unanswered(turn).map((ask) => {
      const Card = ask.kind === "approval" ? ApprovalCard : QuestionCard;
      return html`<${Card} key=${ask.id} pending=${ask} />`;
    })}
    ${wait === "route" && !isDemo.value && html`<${RouteOfCase} id=${turn.id} />`}
    ${
      (wait === "split" || wait === "calibration") &&
      html`
        <${WaitingCard} kind=${wait} title=${words.value.waiting.titles[wait]}>
          <${Sides} votes=${votes} />
          ${turn.proposed && html`<${PersonRules} id=${turn.id} proposed=${turn.proposed} />`}
        <//>
      `
    }
  `;
}

/** @param {{turn: Turn}} props */
function Asked({ turn }) {
  const t = words.value;
  const { context, attachments = [], snapshot } = turn.request ?? {};
  const paused = turn.status === "waiting" && turn.seats.some(({ wait }) => wait === "paused");
  const long = turn.question.length > 240;
  return html`
    <header class="asked">
      <div class="row">
        <span class="eyebrow">${named(t.modes, turn.mode)}</span>
        <time class="muted" datetime=${turn.timestamp}>${when(turn.timestamp)}</time>
        ${turn.parentId && !isDemo.value && html`<a href=${caseLink(turn.parentId)}>${t.turn.parent}</a>`}
        ${snapshot && !isDemo.value && html`<a href=${caseLink(snapshot.replace(/@.*/, ""))}>${t.turn.source}</a>`}
        <span class="outcome" role="status">
          <${Outcome}
            status=${paused ? "paused" : turn.status}
            verdict=${turn.final?.verdict}
            choice=${turn.final?.choice}
          />
        </span>
      </div>
      <h2 class="verbatim" dir="auto" data-long=${long} tabindex=${long ? 0 : undefined}>
        ${turn.question || t.turn.noQuestion}
      </h2>
      <${Metadata} metadata=${turn.metadata} />
      <${AskedTerms} terms=${termsIn(turn)} />
      <${Material} context=${context} />
      ${attachments.length > 0 && !isDemo.value && html`<${Attachments} ids=${attachments} />`}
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
  const record = async () => save(await getRecording(id), `magi-${id}.jsonl`);
  const confirm = { title: t.deleteTitle, warning: t.deleteWarning };
  return html`
    <footer class="tools">
      ${closed && usage && !final && turn.mode !== "task" && html`<${Cost} usage=${usage} />`}
      ${final && !turn.seq && html`<button class="quiet" onClick=${() => watch(id)}>${t.showSteps}</button>`}
      <${CopyLink} href=${caseLink(id)} />
      ${
        closed &&
        html`<${Export}
          name="magi-${id}"
          fetchAs=${(/** @type {string} */ format) => exportCase(id, format)}
          ><${Action} look="quiet" label=${t.recording} run=${record}
        /><//>`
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
