// A case's options or rubric: as they were asked, as the council scored them, and to pick from.

import { html } from "/static/vendor/preact.js";
import { kindOf, optionsOf } from "../model/ballot.js";
import { count, decimal, named, words } from "../i18n/language.js";
import { Field, typed } from "./fields.js";
import { Fold } from "./fold.js";

/** @param {{terms: Terms}} props */
export function AskedTerms({ terms }) {
  const t = words.value.ballot;
  const kind = kindOf(terms);
  if (kind === "yes_no") return null;
  const { options = [], rubric = [], pass_mark = 0 } = terms;
  const gist = rubric.length
    ? t.passMark(decimal(pass_mark))
    : t.optionCount(count(options.length));
  /** @param {BallotOption} entry @param {string} [facts] */
  const item = ({ name, description }, facts) => html`
    <li dir="auto">
      <b>${name}</b>
      ${facts && html`<span class="muted">${facts}</span>`}
      ${description && html`<span class="verbatim">${description}</span>`}
    </li>
  `;
  return html`
    <${Fold} title=${`${named(t.kinds, kind)} · ${gist}`}>
      <ol class="terms" data-kind=${kind} tabindex="0">
        ${options.map((option) => item(option))}
        ${rubric.map((criterion) => item(criterion, t.scale(...criterion.scale, decimal(criterion.weight))))}
      </ol>
    <//>
  `;
}

/** Each criterion's median. @param {{final: Final}} props */
export function Medians({ final: { scores, council } }) {
  const t = words.value.ballot;
  if (!scores || !council?.rubric) return null;
  return html`
    <table class="medians">
      <thead>
        <tr>
          <th>${t.criterion}</th>
          <th>${t.weight}</th>
          <th>${t.median}</th>
        </tr>
      </thead>
      <tbody>
        ${council.rubric.map(({ name, weight, scale: [worst, best] }) => {
          const median = scores[name] ?? worst;
          return html`
            <tr>
              <th scope="row" dir="auto">${name}</th>
              <td>${decimal(weight)}</td>
              <td>
                <progress value=${(median - worst) / (best - worst)} aria-hidden="true" />
                <b>${`${decimal(median)} / ${best}`}</b>
              </td>
            </tr>
          `;
        })}
      </tbody>
    </table>
  `;
}

/** It starts on no option, so that a person's pick is their own. @param {{label: string, final: Final, except?: string | null, value: string, onValue: (value: string) => void}} props */
export function OptionPicker({ label, final, except, value, onValue }) {
  const t = words.value;
  const votes = new Map(Object.entries(final.choice_count ?? {}));
  const names = optionsOf(final).filter((name) => name !== except);
  return html`
    <${Field} label=${label}>
      <select value=${value} onChange=${typed(onValue)}>
        <option value="">${t.waiting.unpicked}</option>
        ${names.map((name) => {
          const seats = votes.get(name);
          return html`<option value=${name}>
            ${seats ? t.ballot.withVotes(name, seats) : name}
          </option>`;
        })}
      </select>
    <//>
  `;
}
