// Setting a closed ruling aside. The ruling stays on the page, as it does in the record.

import { html, useEffect, useState } from "/static/vendor/preact.js";
import { getCase } from "../api/cases.js";
import { getStandings, overrule } from "../api/decisions.js";
import { optionsOf } from "../model/ballot.js";
import { RULINGS } from "../model/marking.js";
import { change } from "../state/conversation.js";
import { fail } from "../state/notices.js";
import { named, when, words } from "../i18n/language.js";
import { Answering } from "./answering.js";
import { Badge } from "./badge.js";
import { useLoaded } from "./hooks.js";
import { OptionPicker } from "./terms.js";

const POLL_MS = 2000;

/** A choice's options may have any names, even "approve". @param {{answer: string, chooses: boolean}} props */
export function OverruledBadge({ answer, chooses }) {
  const t = words.value;
  const keyword = chooses ? "chosen" : named(RULINGS, answer);
  const text = t.overruling.to(chooses ? answer : named(t.rulings, keyword));
  return html`<${Badge} keyword=${keyword}>${text}<//>`;
}

/** @param {{overruling: Overruling, final: Final}} props */
export function Overruled({ overruling: { answer, by, reason, ts }, final }) {
  const t = words.value;
  return html`
    <div class="overruled card">
      <div class="row">
        <${OverruledBadge} answer=${answer} chooses=${optionsOf(final).length > 0} />
        <b dir="auto">${t.waiting.by(by)}</b>
        <time class="muted" datetime=${ts}>${when(ts)}</time>
      </div>
      <p class="verbatim" dir="auto">${reason}</p>
      <small class="muted">${t.overruling.stays}</small>
    </div>
  `;
}

/** @param {{turn: Turn, final: Final}} props */
export function Overrule({ turn: { id, question }, final }) {
  const { overruling: t, waiting, rulings } = words.value;
  const [choice, setChoice] = useState("");
  const signedAs = `${id}-overruling`;
  const { value: [standing] = [], reload } = useLoaded(() => getStandings([signedAs]), [], POLL_MS);
  useEffect(() => {
    if (standing?.settled) getCase(id).then(({ overruling }) => change(id, { overruling }), fail);
  }, [Boolean(standing?.settled)]);

  /** @param {Side} side @param {string} label */
  const answer = (side, label) => ({
    label,
    done: t.done,
    needsText: true,
    signs: side.verdict !== "reject",
    run: (/** @type {string} */ reason) => overrule(id, side, reason).finally(reload),
  });
  const chooses = optionsOf(final).length > 0;
  const others = /** @type {Verdict[]} */ (["approve", "reject"]).filter(
    (verdict) => RULINGS[verdict] !== final.verdict,
  );
  const answers = chooses
    ? [{ ...answer({ choice }, t.title), disabled: !choice }]
    : others.map((verdict) => answer({ verdict }, t.make(named(rulings, named(RULINGS, verdict)))));
  return html`
    <small class="muted">${t.warning}</small>
    <${Answering}
      id=${signedAs}
      about=${question}
      standing=${standing}
      label=${waiting.reason}
      answers=${answers}
    >
      ${chooses && html`<${OptionPicker} label=${waiting.pick} final=${final} except=${final.choice} value=${choice} onValue=${setChoice} />`}
    <//>
  `;
}
