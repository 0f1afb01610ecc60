// Editing a council's file, trying it against the present one, and putting it in force.

import { html, useEffect, useId, useState } from "/static/vendor/preact.js";
import { checkCouncil, getHistory } from "../api/councils.js";
import { problemOf } from "../api/http.js";
import { draftOf, dropDraft, keepDraft, putInForce } from "../state/council-drafts.js";
import { succeed } from "../state/notices.js";
import { named, sentences, words } from "../i18n/language.js";
import { Action } from "./action.js";
import { versionName, Versions } from "./council-versions.js";
import { Field, typed } from "./fields.js";
import { Fold } from "./fold.js";
import { useLoaded } from "./hooks.js";
import { Callout, Failure, Loading } from "./messages.js";
import { OrderForm } from "./order-form.js";
import { Section } from "./section.js";

const POLL_MS = 3000;
const TYPING_PAUSE_MS = 400;
const NEW_COUNCIL = "seats: [melchior, balthasar, casper]\n";

/** @param {{name: string}} props */
export function CouncilEditor({ name }) {
  const { value: history, problem, reload } = useLoaded(() => getHistory(name), [name], POLL_MS);
  return html`
    ${problem ? html`<${Failure} problem=${problem} onRetry=${reload} />` : !history && html`<${Loading} />`}
    ${history && html`<${Editor} history=${history} onChange=${reload} /><${Versions} history=${history} onChange=${reload} />`}
  `;
}

/** @param {{history: CouncilHistory, onChange: () => Promise<void>}} props */
function Editor({ history, onChange }) {
  const t = words.value.editor;
  const { name, in_force: inForce } = history;
  const draft = draftOf(name) ?? { text: history.text ?? NEW_COUNCIL, note: "", replaces: inForce };
  const { text, note, replaces } = draft;
  const checked = useChecked(name, text);
  const changed = text !== history.text;
  const overtaken = changed && replaces !== inForce;
  const barred = !changed || checked?.problem?.code === "invalid_request" || !text.trim();
  const id = useId();
  /** @param {Partial<CouncilDraft>} changes */
  const edit = (changes) =>
    keepDraft(name, { ...draft, ...(!changed && { replaces: inForce }), ...changes });
  const discarding = { title: t.discardTitle, warning: t.discardWarning };
  return html`
    <${Section}
      title=${t.title}
      aside=${history.text !== null && html`<small class="muted">${t.inForceIs(versionName(inForce))}</small>`}
    >
      ${history.file_changed && html`<${Callout} tone="caution" title=${t.fileChanged} />`}
      ${
        overtaken &&
        html`
          <${Callout} tone="caution" role="alert" title=${t.overtaken(versionName(inForce))}>
            <pre>${history.text}</pre>
            <div class="row">
              <button onClick=${() => edit({ replaces: inForce })}>${t.keepMine}</button>
            </div>
          <//>
        `
      }
      <${Field} label=${t.text}>
        <textarea
          class="yaml"
          rows="12"
          spellcheck=${false}
          autocapitalize="off"
          aria-describedby=${id}
          aria-invalid=${Boolean(checked?.problem)}
          value=${text}
          onInput=${typed((text) => edit({ text }))}
        />
      <//>
      <div id=${id} class="checked" role="status">
        ${checked?.problem ? html`<${Callout} tone="caution"><p class="verbatim" lang="en">${checked.problem.message}</p><//>` : checked?.council && html`<${Makeup} council=${checked.council} />`}
      </div>
      <${Fold} title=${t.keys}>
        <dl class="keys">
          ${Object.entries(t.examples).map(
            ([example, meaning]) =>
              html`<dt><code>${example}</code></dt>
                <dd>${meaning}</dd>`,
          )}
        </dl>
      <//>
      <${Field} label=${t.note}
        ><input
          maxlength="1000"
          dir="auto"
          value=${note}
          onInput=${typed((note) => edit({ note }))}
      /><//>
      <div class="row">
        <${PutInForce}
          history=${history}
          text=${text}
          replaces=${replaces}
          disabled=${barred || overtaken}
          onChange=${onChange}
        />
        ${draftOf(name) && html`<${Action} look="quiet" label=${t.discard} confirm=${discarding} run=${async () => dropDraft(name)} />`}
      </div>
    <//>
    <${Section} title=${t.tryTitle}>
      <p>${sentences(history.text === null ? t.tryNew : t.tryLead, !changed && t.changeFirst)}</p>
      <${OrderForm}
        given=${{ kind: "evaluation", council: name, candidate: text }}
        label=${t.try}
        disabled=${barred}
      />
    <//>
  `;
}

/** What the server makes of the text, once the typing has paused. @param {string} name @param {string} text */
function useChecked(name, text) {
  const [checked, setChecked] = useState(
    /** @type {{council?: Council, problem?: Problem} | null} */ (null),
  );
  useEffect(() => {
    if (!text.trim()) return setChecked(null);
    let current = true;
    const timer = setTimeout(async () => {
      const found = await checkCouncil(name, text).then(
        (council) => ({ council }),
        (error) => ({ problem: problemOf(error) }),
      );
      if (current) setChecked(found);
    }, TYPING_PAUSE_MS);
    return () => {
      current = false;
      clearTimeout(timer);
    };
  }, [name, text]);
  return checked;
}

/** @param {{council: Council}} props */
function Makeup({ council: { seats, rule, on_split } }) {
  const { council: t, editor } = words.value;
  const facts = [
    seats.map(({ name }) => name).join(", "),
    named(t.rules, rule),
    `${t.onSplit}: ${named(t.onSplits, on_split)}`,
  ];
  return html`<small class="muted">${sentences(editor.valid, facts.join(" · "))}</small>`;
}

/** @param {{history: CouncilHistory, text: string, replaces: number, disabled?: boolean, onChange: () => Promise<void>}} props */
export function PutInForce({ history: { name, has_policy }, text, replaces, disabled, onChange }) {
  const t = words.value.editor;
  const confirm = {
    title: t.putTitle(name),
    warning: sentences(t.applies, has_policy && t.voids),
  };
  async function run() {
    const draft = draftOf(name);
    const note = draft?.text === text ? draft.note : "";
    await putInForce(name, { text, note, replaces }).finally(onChange);
    succeed(t.isInForce);
  }
  return html`<${Action}
    icon="check"
    label=${t.put}
    confirm=${confirm}
    disabled=${disabled}
    run=${run}
  />`;
}
