// One answer for all the audits that are ticked.

import { html, useState } from "/static/vendor/preact.js";
import { getStandings, markRuling } from "../api/decisions.js";
import { problemOf, Refusal } from "../api/http.js";
import { isWaiting } from "../model/waiting.js";
import { succeed } from "../state/notices.js";
import { cards, refreshWaiting, ticked } from "../state/waiting.js";
import { count, words } from "../i18n/language.js";
import { Action } from "./action.js";
import { typed } from "./fields.js";

/** It stays while others settle what is ticked, or a click meant for it would reach a card. */
export function BulkAudit() {
  const { list: t, label } = words.value;
  const [note, setNote] = useState("");
  const chosen = cards.value.filter((card) => isWaiting(card) && ticked.value.includes(card.key));

  /** @param {boolean} right */
  function action(right) {
    const mark = right ? label.right : label.wrong;
    const confirm = { title: t.markTitle(count(chosen.length), mark), warning: t.markWarning };
    return html`<${Action}
      label=${right ? t.markRight : t.markWrong}
      icon=${right ? "check" : "cross"}
      disabled=${!chosen.length}
      confirm=${confirm}
      run=${() => markAll(chosen, right, note.trim())}
    />`;
  }

  return html`
    <div class="bulk card row" role="group" aria-label=${t.bulk}>
      <b>${t.ticked(count(chosen.length))}</b>
      <input
        aria-label=${label.note}
        placeholder=${label.note}
        maxlength="10000"
        value=${note}
        onInput=${typed(setNote)}
      />
      ${action(true)}${action(false)}
      <button class="quiet" onClick=${() => (ticked.value = [])}>${t.untick}</button>
    </div>
  `;
}

/** Those that cannot be marked stay ticked. @param {Card[]} chosen @param {boolean} right @param {string} note */
async function markAll(chosen, right, note) {
  const { list: t, label } = words.value;
  // A label replaces an earlier one, which someone may have given a moment ago.
  const standings = await getStandings(chosen.map(({ item }) => item.id));
  const open = chosen.filter((_, index) => !standings[index]?.settled);
  /** @type {Map<string, Problem>} */
  const refused = new Map();
  for (const { key, item } of open) {
    await markRuling(item.case_id, right, note).catch((error) =>
      refused.set(key, problemOf(error)),
    );
  }
  await refreshWaiting();
  ticked.value = [...refused.keys()];
  const mark = right ? label.right : label.wrong;
  const told = t.marked(count(open.length - refused.size), count(chosen.length), mark);
  const [first] = refused.values();
  if (first) throw new Refusal({ code: first.code, message: `${told} ${first.message}` });
  succeed(told);
}
