// A person's word on whether a ruling was right. It leaves the ruling as it is.

import { html, useState } from "/static/vendor/preact.js";
import { getLabel, label, unlabel } from "../api/decisions.js";
import { optionsOf } from "../model/ballot.js";
import { isOwn, upholds } from "../model/marking.js";
import { named, words } from "../i18n/language.js";
import { Action } from "./action.js";
import { Answering } from "./answering.js";
import { Fold } from "./fold.js";
import { useLoaded } from "./hooks.js";
import { OptionPicker } from "./terms.js";

/** With a person's name, since "Wrong" alone could be read as of the council. @param {Final} final */
function judgements({ by }) {
  const t = words.value.label;
  return by ? { right: t.wasRight(by), wrong: t.wasWrong(by) } : t;
}

/** @type {Record<string, [right: Verdict, wrong: Verdict]>} */
const SIDES = { approved: ["approve", "reject"], rejected: ["reject", "approve"] };

/**
 * A ruling that was held or that expired is neither right nor wrong, so the person says what it should have been.
 * @param {Final} final
 * @param {string} picked For a choice, the option that the person holds to be right instead.
 * @returns {{side: Side, label: string, icon: import("./icon.js").IconName, disabled?: boolean}[]}
 */
function marks(final, picked) {
  const t = words.value.label;
  const { choice, verdict } =
    final.decided_by === "expiry" ? { choice: null, verdict: "held" } : final;
  const said = judgements(final);
  if (optionsOf(final).length) {
    const other = { side: { choice: picked }, disabled: !picked };
    if (!choice) return [{ ...other, label: t.save, icon: "check" }];
    return [
      { side: { choice }, label: said.right, icon: "check", disabled: picked !== "" },
      { ...other, label: said.wrong, icon: "cross" },
    ];
  }
  const [right, wrong] = SIDES[verdict] ?? [];
  return [
    {
      side: { verdict: right ?? "approve" },
      label: right ? said.right : t.shouldApprove,
      icon: "check",
    },
    {
      side: { verdict: wrong ?? "reject" },
      label: wrong ? said.wrong : t.shouldReject,
      icon: "cross",
    },
  ];
}

/** @param {Final} final @param {Label} given */
function inWords(final, { choice, verdict }) {
  const t = words.value.label;
  if (choice) return choice === final.choice ? judgements(final).right : t.shouldBe(choice);
  return marks(final, "").find(({ side }) => side.verdict === verdict)?.label ?? verdict;
}

/** @param {{id: string, about: string, standing?: Standing, final: Final, onLabel?: () => Promise<void>}} props */
export function Marking({ id, about, standing, final, onLabel }) {
  const t = words.value.label;
  const [picked, setPicked] = useState("");
  const answers = marks(final, picked).map(({ side, ...look }) => ({
    ...look,
    done: t.saved,
    run: (/** @type {string} */ note) => label(id, side, note).then(onLabel),
  }));
  return html`
    <${Answering}
      id="${id}-audit"
      about=${about}
      standing=${standing}
      label=${t.note}
      answers=${answers}
    >
      ${optionsOf(final).length > 0 && html`<${OptionPicker} label=${t.rightOption} final=${final} except=${final.decided_by !== "expiry" && final.choice} value=${picked} onValue=${setPicked} />`}
    <//>
  `;
}

/** @param {Final} final */
function whoseRuling(final) {
  const { label: t, rulings } = words.value;
  const ruling = final.choice ?? named(rulings, final.verdict);
  const council = final.council_choice ?? named(rulings, final.council_verdict ?? "held");
  if (final.by) return t.ofPerson(final.by, ruling, council);
  if (!isOwn(final)) return t.ofExpiry(council);
  return final.decided_by === "precedent" ? t.ofPrecedents(ruling) : t.ofCouncil(ruling);
}

/** `final` is the ruling that stands. @param {{id: string, about: string, final: Final, mayMark: boolean}} props */
export function Labelling({ id, about, final, mayMark }) {
  const t = words.value.label;
  const { value: given, reload } = useLoaded(() => getLabel(id), [id]);
  // A person's ruling is a label by itself, which nobody has marked.
  const mark = given && !(given.by === final.by && upholds(final, given)) && given;
  if (!mark && !mayMark) return null;
  const ask = final.by ? t.askOf(final.by) : isOwn(final) ? t.ask : t.askExpired;
  return html`
    <${Fold} look="labelling" title=${mark ? t.marked(inWords(final, mark), mark.by) : ask}>
      ${mayMark && html`<b dir="auto">${whoseRuling(final)}</b>`}
      ${given?.note && html`<p class="verbatim" dir="auto">${given.note}</p>`}
      <div class="row spread">
        <small class="muted">${t.leaves}</small>
        ${mark && mayMark && !final.by && html`<${Action} look="quiet" label=${t.remove} run=${() => unlabel(id).then(reload)} />`}
      </div>
      ${mayMark && html`<${Marking} id=${id} about=${about} final=${final} onLabel=${reload} />`}
    <//>
  `;
}
