// A person's word on whether a ruling was right. It leaves the ruling as it is.

import { html } from "/static/vendor/preact.js";
import { getLabel, label, unlabel } from "../api/decisions.js";
import { named, words } from "../i18n/language.js";
import { Action } from "./action.js";
import { Answering } from "./waiting-card.js";
import { Fold } from "./fold.js";
import { useLoaded } from "./hooks.js";

/** @type {Record<string, [right: Side, wrong: Side]>} */
const SIDES = { approved: ["approve", "reject"], rejected: ["reject", "approve"] };

/** A held ruling is neither right nor wrong, so the person says what it should have been. @param {string} ruled @returns {{side: Side, label: string, icon: import("./icon.js").IconName}[]} */
function marks(ruled) {
  const t = words.value.label;
  const [right, wrong] = SIDES[ruled] ?? [];
  return [
    { side: right ?? "approve", label: right ? t.right : t.shouldApprove, icon: "check" },
    { side: wrong ?? "reject", label: wrong ? t.wrong : t.shouldReject, icon: "cross" },
  ];
}

/** @param {{id: string, ruled: string, onLabel?: () => Promise<void>}} props */
export function Marking({ id, ruled, onLabel }) {
  const t = words.value.label;
  const answers = marks(ruled).map(({ side, ...look }) => ({
    ...look,
    done: t.saved,
    run: (/** @type {string} */ note) => label(id, side, note).then(onLabel),
  }));
  return html`<${Answering} label=${t.note} answers=${answers} />`;
}

/** @param {{id: string, ruled: string}} props */
export function Labelling({ id, ruled }) {
  const t = words.value.label;
  const { value: given, reload } = useLoaded(() => getLabel(id), [id]);
  const mark = marks(ruled).find(({ side }) => side === given?.verdict)?.label;
  const title = given ? t.marked(mark ?? named({}, given.verdict), given.by) : t.ask;
  return html`
    <${Fold} look="labelling" title=${title}>
      ${given?.note && html`<p class="verbatim" dir="auto">${given.note}</p>`}
      <div class="row spread">
        <small class="muted">${t.leaves}</small>
        ${given && html`<${Action} look="quiet" label=${t.remove} run=${() => unlabel(id).then(reload)} />`}
      </div>
      <${Marking} id=${id} ruled=${ruled} onLabel=${reload} />
    <//>
  `;
}
