// All that a case wants of a person, on that case's own page.

import { html, useRef } from "/static/vendor/preact.js";
import { getStandings } from "../api/decisions.js";
import { isOpen, unanswered } from "../model/turn.js";
import { updated } from "../model/waiting.js";
import { isDemo } from "../state/server.js";
import { words } from "../i18n/language.js";
import { WaitingCard } from "./waiting-card.js";
import { ApprovalCard, QuestionCard } from "./agent-requests.js";
import { useLoaded } from "./hooks.js";
import { RouteOfCase } from "./route.js";
import { PersonRules, Sides } from "./split.js";

const POLL_MS = 2000;

/** A call's card stays once it is settled, or the next one's Approve would take its place. @param {{turn: Turn}} props */
export function Waits({ turn }) {
  const { id, question: about, proposed, expires } = turn;
  const wait = isOpen(turn) && !turn.final && turn.wait;
  const ruled = (wait === "split" || wait === "calibration") && wait;
  const open = [...unanswered(turn).map((ask) => ask.id), ...(wait ? [`${id}-${wait}`] : [])];
  const standings = useStandings(isDemo.value ? [] : open, turn.signatures);
  const asks = isDemo.value ? unanswered(turn) : turn.asks.filter((ask) => standings.has(ask.id));
  const standing = standings.get(`${id}-${wait}`);
  return html`
    ${asks.map((ask) => {
      const Card = ask.kind === "approval" ? ApprovalCard : QuestionCard;
      return html`<${Card} key=${ask.id} pending=${ask} standing=${standings.get(ask.id)} />`;
    })}
    ${wait === "route" && standing?.may_decide && html`<${RouteOfCase} id=${id} />`}
    ${
      ruled &&
      html`
        <${WaitingCard} kind=${ruled} title=${words.value.waiting.titles[ruled]} expires=${expires}>
          <${Sides} votes=${turn.seats.flatMap(({ vote }) => vote ?? [])} />
          ${proposed && standing && html`<${PersonRules} id=${id} about=${about} standing=${standing} proposed=${proposed} />`}
        <//>
      `
    }
  `;
}

/** Of all that has been seen to wait since the page was opened. @param {string[]} open @param {number} signatures */
function useStandings(open, signatures) {
  const known = useRef(/** @type {Map<string, Standing>} */ (new Map()));
  const unsettled = [...known.current.values()].filter(({ settled }) => !settled);
  const ids = [...new Set([...open, ...unsettled.map(({ id }) => id)])];
  async function load() {
    for (const now of await getStandings(ids)) {
      known.current.set(now.id, updated(known.current.get(now.id), now));
    }
    return new Map(known.current);
  }
  const keys = [String(open), ids.length > 0, signatures];
  return useLoaded(load, keys, ids.length ? POLL_MS : undefined).value ?? known.current;
}
