// A council's versions, and going back to one.

import { html } from "/static/vendor/preact.js";
import { rollBack } from "../api/councils.js";
import { succeed } from "../state/notices.js";
import { loadCatalogue } from "../state/server.js";
import { sentences, when, words } from "../i18n/language.js";
import { Action } from "./action.js";
import { Badge } from "./badge.js";
import { Fold } from "./fold.js";
import { Section } from "./section.js";

const FILE = 0;

/** @param {number} number */
export const versionName = (number) =>
  number === FILE ? words.value.editor.file : words.value.editor.version(String(number));

/** @param {{history: CouncilHistory, onChange: () => Promise<void>}} props */
export function Versions({ history, onChange }) {
  const t = words.value;
  const { name, versions, file_text: file, in_force: inForce, has_policy } = history;
  if (!versions.length) return null;
  /** @type {(Partial<CouncilVersion> & {number: number})[]} */
  const all = [...versions, ...(file === null ? [] : [{ number: FILE, text: file }])];
  const warning = sentences(t.editor.applies, has_policy && t.editor.voids);

  /** @param {number} number */
  async function restore(number) {
    await rollBack(name, number, inForce).finally(onChange);
    succeed(t.editor.inForceIs(versionName(number)));
    await loadCatalogue();
  }

  return html`
    <${Section} title=${t.editor.versions}>
      <ul class="past-cases">
        ${all.map(
          ({ number, text, note, by, created }) => html`
            <li key=${number}>
              <div class="row">
                <b>${versionName(number)}</b>
                ${by && created && html`<small class="muted">${`${when(created)} · ${t.waiting.by(by)}`}</small>`}
                <span class="end">
                  ${number === inForce ? html`<${Badge} keyword="trust:active">${t.editor.inForce}<//>` : html`<${Action} icon="turn" label=${t.editor.rollBack} confirm=${{ title: t.editor.rollBackTitle(versionName(number)), warning }} run=${() => restore(number)} />`}
                </span>
              </div>
              ${note && html`<p class="verbatim" dir="auto">${note}</p>`}
              <${Fold} title=${t.editor.show}><pre>${text}</pre><//>
            </li>
          `,
        )}
      </ul>
    <//>
  `;
}
