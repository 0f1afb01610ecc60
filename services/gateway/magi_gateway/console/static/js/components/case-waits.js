// All that a case wants of a person, on that case's own page.

import { html, useRef } from "/static/vendor/preact.js";
import { getStandings } from "../api/decisions.js";
import { isOpen, unanswered } from "../model/turn.js";
import { updated } from "../model/waiting.js";
import { isDemo } from "../state/server.js";
import { named, words } from "../i18n/language.js";
import { WaitingCard } from "./waiting-card.js";
import { ApprovalCard, QuestionCard } from "./agent-requests.js";
import { useLoaded } from "./hooks.js";
import { RouteOfCase } from "./route.js";
import { PersonRules, Sides } from "./split.js";

const POLL_MS = 2000;

/** A card stays once it is settled, to say by whom, and so that no other Approve takes its place. @param {{turn: Turn}} props */
export function Waits({ turn }) {
  const { id, question: about } = turn;
  const wait = isOpen(turn) && !turn.final && turn.wait;
  // The case as it was while it last waited for a ruling.
  const split = useRef(/** @type {Turn | null} */ (null));
  if (wait === "split" || wait === "calibration") split.current = turn;
  else if (isDemo.value) split.current = null;
  const open = [...unanswered(turn).map((ask) => ask.id), ...(wait ? [`${id}-${wait}`] : [])];
  const standings = useStandings(isDemo.value ? [] : open, turn.signatures);
  const asks = isDemo.value ? unanswered(turn) : turn.asks.filter((ask) => standings.has(ask.id));
  const route = standings.get(`${id}-route`);
  const { wait: ruled, proposed, expires, seats = [] } = split.current ?? {};
  const standing = standings.get(`${id}-${ruled}`);
  return html`
    ${route?.may_decide && html`<${RouteOfCase} id=${id} standing=${route} />`}
    ${asks.map((ask) => {
      const Card = ask.kind === "approval" ? ApprovalCard : QuestionCard;
      return html`<${Card} key=${ask.id} pending=${ask} standing=${standings.get(ask.id)} />`;
    })}
    ${
      ruled &&
      (wait || (proposed && standing)) &&
      html`
        <${WaitingCard}
          kind=${ruled}
          title=${named(words.value.waiting.titles, ruled)}
          expires=${expires}
          standing=${standing}
        >
          <${Sides} votes=${seats.flatMap(({ vote }) => vote ?? [])} />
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
