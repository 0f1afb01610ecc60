// The box in which the user asks.

import { html, useEffect, useState } from "/static/vendor/preact.js";
import { takesSettings } from "../model/request.js";
import { isOpen, isStored } from "../model/turn.js";
import { ask, stop } from "../state/actions.js";
import { lastRuling, owner, turns } from "../state/conversation.js";
import {
  attach,
  ballot,
  ballotIsFree,
  ballotKind,
  chosenOptions,
  draft,
  drafted,
  emptyDraft,
  optionsShown,
  supplies,
  uploading,
  write,
} from "../state/draft.js";
import { mayControl } from "../state/permissions.js";
import { settings } from "../state/settings.js";
import { named, words } from "../i18n/language.js";
import { Action } from "./action.js";
import { DraftFiles } from "./attachments.js";
import { BallotBox, BallotButton, ChoiceHint } from "./ballot-box.js";
import { ContextBox, useFileDrop } from "./context.js";
import { FilePicker, Switch, sends, typed } from "./fields.js";
import { Icon } from "./icon.js";
import { Callout } from "./messages.js";
import { CouncilOptions, TaskOptions } from "./options.js";
import { TalkButton } from "./voice.js";

const MODES = ["judge", "chat", "followup", "task"];

export function Composer() {
  const t = words.value.composer;
  const { question, context } = draft.value;
  const mode = draft.value.mode === "followup" && !lastRuling.value ? "judge" : draft.value.mode;
  const running = turns.value.some((turn) => isOpen(turn) && isStored(turn));
  const [refused, setRefused] = useState(/** @type {{name: string, why: string}[]} */ ([]));
  const Options = { judge: CouncilOptions, task: TaskOptions }[mode];
  const changed = chosenOptions(mode);
  const votes = mode === "judge";
  const placeholder = votes
    ? named(words.value.ballot.placeholders, ballotKind.value)
    : named(t.placeholders, mode);
  const customised =
    takesSettings({ question, mode, ...changed }) && Object.keys(settings.value).length > 0;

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

  /** @param {On<HTMLElement>} event */
  function submit(event) {
    event.preventDefault();
    if (!draft.value.question.trim() || uploading.value.length) return;
    if (!event.currentTarget.closest("form")?.reportValidity()) return;
    const files = mode === "task" ? supplies.value : [];
    const asked = drafted(mode);
    write({ question: "", mode });
    emptyDraft();
    supplies.value = [];
    setRefused([]);
    ask(asked, files);
  }

  /** A screenshot, mostly. @param {ClipboardEvent} event */
  function pasteFiles({ clipboardData: pasted }) {
    if (pasted?.files.length && !pasted.getData("text")) attachAll([...pasted.files]);
  }

  return html`
    <form class="composer card" data-dragging=${dragging} onSubmit=${submit}>
      ${optionsShown.value && Options && html`<${Options} />`}
      ${votes && ballot.value.kind && html`<${BallotBox} />`}
      ${context !== null && html`<${ContextBox} text=${context} />`}
      <${DraftFiles} mode=${mode} />
      ${refused.map(
        ({ name, why }) => html`
          <${Callout} tone="caution" role="alert" title=${name}><p>${why}</p><//>
        `,
      )}
      ${votes && html`<${ChoiceHint} question=${question} />`}
      <textarea
        id="question"
        class="main-box"
        rows="1"
        dir="auto"
        enterkeyhint="send"
        aria-label=${t.question}
        placeholder=${placeholder}
        value=${question}
        onInput=${typed((question) => write({ question }))}
        onKeyDown=${(/** @type {On<HTMLElement, KeyboardEvent>} */ event) => sends(event) && submit(event)}
        onPaste=${pasteFiles}
      />
      <div class="row">
        <${ModeSwitch} mode=${mode} />
        ${votes && !ballot.value.kind && ballotIsFree.value && html`<${BallotButton} />`}
        ${
          context === null &&
          html`
            <button type="button" class="quiet shrinks" onClick=${() => write({ context: "" })}>
              <${Icon} name="plus" /><span>${t.context}</span>
            </button>
          `
        }
        <${FilePicker} label=${t.attach} onFiles=${attachAll}><${Icon} name="clip" /><//>
        ${Options && html`<${OptionsButton} changes=${Object.keys(changed).length} />`}
        ${customised && html`<a class="customised" href="#/settings">${t.customised}</a>`}
        <div class="row end">
          ${running && mayControl(owner.value) && html`<${Action} look="shrinks" icon="stop" label=${t.stop} run=${stop} />`}
          ${mode !== "task" && html`<${TalkButton} mode=${mode} />`}
          <button
            class="primary shrinks"
            disabled=${!question.trim() || uploading.value.length > 0}
          >
            <${Icon} name="send" /><span>${t.send}</span>
          </button>
        </div>
      </div>
    </form>
  `;
}

/** @param {{changes: number}} props */
const OptionsButton = ({ changes }) => html`
  <button
    type="button"
    class="quiet shrinks"
    aria-expanded=${optionsShown.value}
    onClick=${() => (optionsShown.value = !optionsShown.value)}
  >
    <${Icon} name="sliders" /><span>${words.value.composer.options}</span>
    ${changes > 0 && html`<b class="count">${changes}</b>`}
  </button>
`;

/** @param {{mode: string}} props */
function ModeSwitch({ mode }) {
  const t = words.value;
  const options = MODES.map((value) => ({
    value,
    text: named(t.modes, value),
    barred: value === "followup" && !lastRuling.value && t.composer.needsRuling,
  }));
  /** @param {string} mode */
  const onValue = (mode) => write({ mode });
  return html`<${Switch}
    label=${t.composer.mode}
    options=${options}
    value=${mode}
    onValue=${onValue}
  />`;
}
