// One case in a conversation: the question, the seats, and how it ended.

import { html, useEffect, useRef, useState } from "/static/vendor/preact.js";
import { exportCase, getRecording } from "../api/cases.js";
import { kindOf, optionsOf } from "../model/ballot.js";
import { standingRuling } from "../model/marking.js";
import { isOpen, isStored, rulingIn } from "../model/turn.js";
import { discard, edit, erase, retry } from "../state/actions.js";
import { alone, owner, turns, watch } from "../state/conversation.js";
import { compose } from "../state/draft.js";
import { may } from "../state/me.js";
import { fail } from "../state/notices.js";
import { mayControl, mayDecide } from "../state/permissions.js";
import { caseLink } from "../state/route.js";
import { councils, isDemo } from "../state/server.js";
import { dismissLoss, lostFrom } from "../state/supplies.js";
import { named, when, words } from "../i18n/language.js";
import { Action } from "./action.js";
import { Attachments, LostFiles } from "./attachments.js";
import { Outcome } from "./badge.js";
import { Waits } from "./case-waits.js";
import { Export, save } from "./export.js";
import { Fold } from "./fold.js";
import { Handoffs } from "./handoffs.js";
import { Icon } from "./icon.js";
import { Labelling } from "./labelling.js";
import { Material, Metadata } from "./material.js";
import { Callout, Failure } from "./messages.js";
import { Overrule, Overruled, OverruledBadge } from "./overruling.js";
import { ReviewView } from "./review.js";
import { Cost, Ruling } from "./ruling.js";
import { SeatCard, standsStill } from "./seat.js";
import { TaskView } from "./task.js";
import { AskedTerms } from "./terms.js";

/** Until the votes are counted, a named council's terms are known only from the catalogue. @param {Turn} turn @returns {Terms} */
function termsIn({ mode, final, proposed, request }) {
  const sat = (final ?? proposed)?.council;
  if (sat || !request || mode !== "judge") return sat ?? {};
  if (kindOf(request) !== "yes_no") return request;
  return councils.value.find(({ name }) => name === (request.council ?? "default")) ?? {};
}

/** A result lacks the request, the steps and some causes. Its events are read as it nears the screen. @param {Turn} turn */
function useEventsNearby(turn) {
  const element = useRef(/** @type {HTMLElement | null} */ (null));
  const unread = isStored(turn) && !turn.seq;
  useEffect(() => {
    if (!unread || !element.current) return;
    const observer = new IntersectionObserver(
      (seen) => seen.some(({ isIntersecting }) => isIntersecting) && watch(turn.id),
      { rootMargin: "100% 0%" },
    );
    observer.observe(element.current);
    return () => observer.disconnect();
  }, [unread]);
  return element;
}

/** @param {{turn: Turn}} props */
export function TurnView({ turn }) {
  const t = words.value;
  const { id, usage, notice } = turn;
  const final = rulingIn(turn);
  const element = useEventsNearby(turn);
  const seats = turn.status === "unsent" ? [] : turn.seats;
  const onServer = isStored(turn) && !isDemo.value;
  return html`
    <article ref=${element} class="turn" id="case-${id}" data-mode=${turn.mode}>
      <${Asked} turn=${turn} />
      <${Setback} turn=${turn} />
      ${(isOpen(turn) || !isStored(turn)) && html`<${LostFiles} losses=${lostFrom(id)} advice=${t.composer.files.missed} onDismiss=${(/** @type {string} */ name) => dismissLoss(id, name)} />`}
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
      ${final && turn.overruling && html`<${Overruled} overruling=${turn.overruling} final=${final} />`}
      ${
        final &&
        html`
          <${Ruling} final=${final} usage=${usage}>
            ${
              !alone.value &&
              onServer &&
              may("ask") &&
              html`
                <button onClick=${() => compose({ mode: "followup", about: id })}>
                  <${Icon} name="speech" />${t.ruling.followUp}
                </button>
              `
            }
          <//>
        `
      }
      ${final?.review && html`<${ReviewView} findings=${final.findings ?? []} review=${final.review} />`}
      ${
        onServer &&
        html`
          <div class="afterwards">
            ${final && turn.seq > 0 && turn.status === "completed" && html`<${SecondThoughts} turn=${turn} final=${final} />`}
            <${Fold} title=${t.handoffs.title}><${Handoffs} turn=${turn} /><//>
          </div>
        `
      }
      ${isStored(turn) && html`<${Tools} turn=${turn} />`}
    </article>
  `;
}

/** What a person may say of a closed ruling. @param {{turn: Turn, final: Final}} props */
function SecondThoughts({ turn, final }) {
  const council = councils.value.find(({ name }) => name === final.council?.name);
  const hasSay = mayDecide(council?.approvers, owner.value);
  const overrules = hasSay && council?.overrule && !turn.overruling;
  return html`
    <${Labelling}
      key=${turn.overruling?.ts}
      id=${turn.id}
      about=${turn.question}
      final=${standingRuling(final, turn.overruling)}
      mayMark=${hasSay}
    />
    ${overrules && html`<${Fold} look="labelling" title=${words.value.overruling.title}><${Overrule} turn=${turn} final=${final} /><//>`}
  `;
}

/** @param {{turn: Turn}} props */
function Asked({ turn }) {
  const t = words.value;
  const { context, attachments = [], snapshot, about } = turn.request ?? {};
  const paused =
    standsStill(turn) ||
    (turn.status === "waiting" && turn.seats.some(({ wait }) => wait === "paused"));
  const long = turn.question.length > 240;
  return html`
    <header class="asked">
      <div class="row">
        <span class="eyebrow">${named(t.modes, turn.mode)}</span>
        ${turn.timestamp && html`<time class="muted" datetime=${turn.timestamp}>${when(turn.timestamp)}</time>`}
        ${turn.parentId && !isDemo.value && html`<a href=${caseLink(turn.parentId)}>${t.turn.parent}</a>`}
        ${snapshot && !isDemo.value && html`<a href=${caseLink(snapshot.replace(/@.*/, ""))}>${t.turn.source}</a>`}
        <span class="outcome" role="status">
          ${turn.final && turn.overruling ? html`<${OverruledBadge} answer=${turn.overruling.answer} chooses=${optionsOf(turn.final).length > 0} />` : html`<${Outcome} status=${paused ? "paused" : turn.status} verdict=${turn.final?.verdict} choice=${turn.final?.choice} />`}
        </span>
      </div>
      <h2 class="verbatim" dir="auto" data-long=${long} tabindex=${long ? 0 : undefined}>
        ${turn.question || t.turn.noQuestion}
      </h2>
      ${about && html`<${About} id=${about} />`}
      <${Metadata} metadata=${turn.metadata} />
      <${AskedTerms} terms=${termsIn(turn)} />
      <${Material} context=${context} />
      ${attachments.length > 0 && !isDemo.value && html`<${Attachments} ids=${attachments} />`}
    </header>
  `;
}

/** The ruling that a follow-up asked about, unless that has been deleted. @param {{id: string}} props */
function About({ id }) {
  const ruling = turns.value.find((turn) => turn.id === id);
  return (
    ruling &&
    html`<a class="quoted" dir="auto" href=${caseLink(id)}
      >${words.value.turn.about(ruling.question)}</a
    >`
  );
}

/** @param {{turn: Turn}} props */
function Setback({ turn }) {
  const t = words.value;
  const canRetry = turn.request && !isOpen(turn) && !isDemo.value && may("ask");
  const run = () => retry(turn).catch(fail);
  if (turn.status === "cancelled") {
    return canRetry && html`<div class="row"><${Action} label=${t.retry} run=${run} /></div>`;
  }
  if (!turn.error) return null;
  return html`
    <${Failure} problem=${turn.error} onRetry=${canRetry && run}>
      ${
        !isStored(turn) &&
        html`
          <button onClick=${() => edit(turn)}>${t.turn.edit}</button>
          <button onClick=${() => discard(turn.id)}>${t.turn.discard}</button>
        `
      }
    <//>
  `;
}

/** @param {{turn: Turn}} props */
function Tools({ turn }) {
  const t = words.value.turn;
  const { id, usage } = turn;
  const closed = !isOpen(turn);
  const record = async () => save(await getRecording(id), `magi-${id}.jsonl`);
  const confirm = { title: t.deleteTitle, warning: t.deleteWarning };
  return html`
    <footer class="tools">
      ${closed && usage && !rulingIn(turn) && turn.mode !== "task" && html`<${Cost} usage=${usage} />`}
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
        mayControl(owner.value) &&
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
