// The composer's part in which the user says what the seats are to fill in.

import { html, useId, useLayoutEffect, useRef } from "/static/vendor/preact.js";
import { alternativesIn } from "../model/alternatives.js";
import { KINDS, MOST_CRITERIA, NEW_CRITERION, readOptions } from "../model/ballot.js";
import { MOST } from "../model/limits.js";
import { ballot, ballotIsFree, ballotKind, compose, draft, setBallot } from "../state/draft.js";
import { count, named, words } from "../i18n/language.js";
import { Field, Switch, typed } from "./fields.js";
import { Icon } from "./icon.js";

/** @param {string} selector */
const focusSoon = (selector) =>
  setTimeout(() => /** @type {HTMLElement | null} */ (document.querySelector(selector))?.focus());

/** Enter in a field would send the question, with a rubric that is half written. @param {KeyboardEvent} event */
function keepFromSending(event) {
  if (event.key === "Enter" && event.target instanceof HTMLInputElement) event.preventDefault();
}

export function BallotButton() {
  function open() {
    setBallot({ kind: "choice" });
    focusSoon(".ballot-box :checked");
  }
  return html`
    <button type="button" class="quiet shrinks" onClick=${open}>
      <${Icon} name="list" /><span>${words.value.ballot.name}</span>
    </button>
  `;
}

export function BallotBox() {
  const t = words.value.ballot;
  const kind = ballotKind.value;
  function close() {
    setBallot({ kind: null });
    compose({});
  }
  const remove = html`
    <button type="button" class="quiet end" onClick=${close}>
      ${words.value.composer.removeContext}
    </button>
  `;
  if (!ballotIsFree.value) {
    const fixed = t.fixed(draft.value.options.council ?? "default", named(t.kinds, kind));
    return html`<div class="ballot-box">
      <div class="row"><small>${fixed}</small>${remove}</div>
    </div>`;
  }
  return html`
    <div class="ballot-box" onKeyDown=${keepFromSending}>
      <div class="row">
        <${Switch}
          label=${t.name}
          options=${KINDS.map((value) => ({ value, text: named(t.kinds, value) }))}
          value=${kind}
          onValue=${(/** @type {string} */ kind) => setBallot({ kind })}
        />
        ${remove}
      </div>
      <small class="muted">${named(t.leads, kind)}</small>
      ${kind === "rubric" ? html`<${RubricFields} />` : kind !== "yes_no" && html`<${OptionsField} />`}
    </div>
  `;
}

function OptionsField() {
  const t = words.value.ballot;
  const box = useRef(/** @type {HTMLTextAreaElement | null} */ (null));
  const id = useId();
  const { options, kind } = ballot.value;
  const names = readOptions(options).map(({ name }) => name);
  useLayoutEffect(() => box.current?.setCustomValidity(names.length < 2 ? t.needsTwo : ""));
  return html`
    <${Field} label=${t.options}>
      <textarea
        ref=${box}
        rows="3"
        dir="auto"
        aria-describedby=${id}
        placeholder=${t.optionsHint}
        value=${options}
        onInput=${typed((options) => setBallot({ options }))}
      />
    <//>
    <small id=${id} class="muted clamped">
      ${names.length ? t.read(count(names.length), names.join(kind === "ordered" ? " → " : " · ")) : t.needsTwo}
    </small>
  `;
}

function RubricFields() {
  const t = words.value.ballot;
  const { rubric, pass_mark } = ballot.value;
  function add() {
    setBallot({ rubric: [...rubric, NEW_CRITERION] });
    focusSoon(".criterion:last-of-type input");
  }
  return html`
    ${rubric.map((criterion, index) => html`<${CriterionFields} criterion=${criterion} index=${index} />`)}
    <div class="row spread">
      <button
        type="button"
        id="add-criterion"
        disabled=${rubric.length >= MOST_CRITERIA}
        onClick=${add}
      >
        <${Icon} name="plus" />${t.add}
      </button>
      <${NumberField}
        label=${t.passMarkField}
        min="0.0001"
        max="1"
        step="any"
        value=${pass_mark}
        onValue=${(/** @type {number} */ pass_mark) => setBallot({ pass_mark })}
      />
    </div>
  `;
}

/** @param {{criterion: Criterion, index: number}} props */
function CriterionFields({ criterion, index }) {
  const t = words.value.ballot;
  const { rubric } = ballot.value;
  const { name, description, scale, weight } = criterion;
  const [worst, best] = scale;
  const title = t.criterionNumber(index + 1);
  /** @param {Partial<Criterion>} changes */
  const change = (changes) =>
    setBallot({ rubric: rubric.with(index, { ...criterion, ...changes }) });
  function remove() {
    setBallot({ rubric: rubric.toSpliced(index, 1) });
    focusSoon("#add-criterion");
  }
  // A row that is left empty is skipped, so long as another is filled.
  const needed = description.trim() !== "" || rubric.every((other) => !other.name.trim());
  return html`
    <fieldset class="criterion" aria-label=${title}>
      <${Field} label=${t.criterion}>
        <input
          dir="auto"
          pattern=".*\\S.*"
          required=${needed}
          value=${name}
          onInput=${typed((name) => change({ name }))}
        />
      <//>
      <${Field} label=${t.description}>
        <input
          dir="auto"
          value=${description}
          onInput=${typed((description) => change({ description }))}
        />
      <//>
      <${NumberField}
        label=${t.worst}
        min="0"
        max="99"
        value=${worst}
        onValue=${(/** @type {number} */ worst) => change({ scale: [worst, best] })}
      />
      <${NumberField}
        label=${t.best}
        min=${worst + 1}
        max="100"
        value=${best}
        onValue=${(/** @type {number} */ best) => change({ scale: [worst, best] })}
      />
      <${NumberField}
        label=${t.weight}
        min="0.0001"
        max=${MOST.weight}
        step="any"
        value=${weight}
        onValue=${(/** @type {number} */ weight) => change({ weight })}
      />
      <button
        type="button"
        class="quiet"
        aria-label=${words.value.composer.remove(title)}
        disabled=${rubric.length === 1}
        onClick=${remove}
      >
        <${Icon} name="cross" />
      </button>
    </fieldset>
  `;
}

/** The text is left to itself while it means `value`, so that "0." can be typed. @param {{label: string, value: number, onValue: (value: number) => void}} props */
function NumberField({ label, value, onValue, ...limits }) {
  const box = useRef(/** @type {HTMLInputElement | null} */ (null));
  useLayoutEffect(() => {
    if (box.current && box.current.valueAsNumber !== value) box.current.valueAsNumber = value;
  }, [value]);
  return html`
    <${Field} label=${label}>
      <input
        ref=${box}
        type="number"
        required
        ...${limits}
        onInput=${typed((text) => text && onValue(Number(text)))}
      />
    <//>
  `;
}

/** Seats that each approve another alternative would look as if they agreed. @param {{question: string}} props */
export function ChoiceHint({ question }) {
  const t = words.value.ballot;
  const names = ballotKind.value === "yes_no" && alternativesIn(question);
  if (!names) return null;
  const options = names.join("\n");
  function steer() {
    setBallot({ kind: "choice", ...(options && { options }) });
    focusSoon(".ballot-box textarea");
  }
  return html`
    <div class="choice-hint row spread" role="status">
      <small>${t.looksLikeChoice}</small>
      ${ballotIsFree.value ? html`<button type="button" onClick=${steer}><${Icon} name="list" />${t.makeChoice}</button>` : html`<small>${t.needsDefault}</small>`}
    </div>
  `;
}
