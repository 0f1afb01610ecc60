// The box in which the user asks.

import { html, useEffect, useState } from "/static/vendor/preact.js";
import { ask, stop } from "../state/actions.js";
import { lastRuling, turns } from "../state/conversation.js";
import { attach, draft, write } from "../state/draft.js";
import { settings } from "../state/settings.js";
import { isOpen, isStored } from "../turn.js";
import { named, words } from "../words/language.js";
import { Action } from "./action.js";
import { ContextBox, useFileDrop } from "./context.js";
import { Icon } from "./icon.js";
import { Callout } from "./messages.js";

// Safari ends a composition before the keydown of the Enter that ended it, and marks that key so.
const IME_KEY_CODE = 229;

export function Composer() {
  const t = words.value.composer;
  const { question, context } = draft.value;
  const mode = draft.value.mode === "followup" && !lastRuling.value ? "judge" : draft.value.mode;
  const running = turns.value.some((turn) => isOpen(turn) && isStored(turn));
  const [refused, setRefused] = useState(/** @type {{name: string, why: string}[]} */ ([]));

  /** @param {Iterable<File>} files */
  async function attachAll(files) {
    const refusals = [];
    for (const file of files) {
      const why = await attach(file);
      if (why) refusals.push({ name: file.name, why });
    }
    setRefused(refusals);
  }
  const dragging = useFileDrop(attachAll);

  // On a touch screen the keyboard would cover the answers.
  useEffect(() => {
    if (matchMedia("(pointer: coarse)").matches) return;
    document.getElementById("question")?.focus({ preventScroll: true });
  }, []);

  /** @param {Event} event */
  function submit(event) {
    event.preventDefault();
    const { question, context } = draft.value;
    if (!question.trim()) return;
    write({ question: "", context: null, mode });
    setRefused([]);
    ask({ question: question.trim(), mode, ...(context?.trim() && { context }) });
  }

  /** @param {KeyboardEvent} event */
  function submitOnEnter(event) {
    const composing = event.isComposing || event.keyCode === IME_KEY_CODE;
    if (event.key === "Enter" && !event.shiftKey && !composing) submit(event);
  }

  return html`
    <form class="composer card" data-dragging=${dragging} onSubmit=${submit}>
      ${context !== null && html`<${ContextBox} text=${context} onFiles=${attachAll} />`}
      ${refused.map(
        ({ name, why }) => html`
          <${Callout} tone="caution" role="alert" title=${name}><p>${named(t.files, why)}</p><//>
        `,
      )}
      <textarea
        id="question"
        rows="1"
        dir="auto"
        enterkeyhint="send"
        aria-label=${t.question}
        placeholder=${named(t.placeholders, mode)}
        value=${question}
        onInput=${(/** @type {On<HTMLTextAreaElement>} */ event) => write({ question: event.currentTarget.value })}
        onKeyDown=${submitOnEnter}
      />
      <div class="row">
        <${ModeSwitch} mode=${mode} />
        ${
          context === null &&
          html`
            <button type="button" class="quiet shrinks" onClick=${() => write({ context: "" })}>
              <${Icon} name="plus" /><span>${t.context}</span>
            </button>
          `
        }
        ${
          Object.keys(settings.value).length > 0 &&
          html`<a class="customised" href="#/settings">${t.customised}</a>`
        }
        <div class="row end">
          ${running && html`<${Action} look="shrinks" icon="stop" label=${t.stop} run=${stop} />`}
          <button class="primary shrinks" disabled=${!question.trim()}>
            <${Icon} name="send" /><span>${t.send}</span>
          </button>
        </div>
      </div>
    </form>
  `;
}

/** @param {{mode: string}} props */
function ModeSwitch({ mode }) {
  const t = words.value;
  return html`
    <div class="switch" role="radiogroup" aria-label=${t.composer.mode}>
      ${Object.entries(t.modes).map(([option, label]) => {
        const barred = option === "followup" && !lastRuling.value;
        return html`
          <label title=${barred ? t.composer.needsRuling : undefined}>
            <input
              type="radio"
              name="mode"
              checked=${option === mode}
              disabled=${barred}
              onChange=${() => write({ mode: option })}
            />
            ${label}
          </label>
        `;
      })}
    </div>
  `;
}
