// The box in which the user asks.

import { html, useEffect, useLayoutEffect, useState } from "/static/vendor/preact.js";
import { MOST } from "../model/limits.js";
import { isOpen, isStored } from "../model/turn.js";
import { ask, stop } from "../state/actions.js";
import { owner, turns } from "../state/conversation.js";
import {
  attach,
  ballot,
  ballotIsFree,
  ballotKind,
  checkDraft,
  chosenOptions,
  draft,
  drafted,
  emptyDraft,
  optionsShown,
  refused,
  subject,
  supplies,
  takeDraftTo,
  turnSuppliesIntoMaterial,
  uploading,
  write,
} from "../state/draft.js";
import { mayControl } from "../state/permissions.js";
import { named, words } from "../i18n/language.js";
import { Action } from "./action.js";
import { Addressee } from "./addressee.js";
import { DraftFiles, LostFiles } from "./attachments.js";
import { BallotBox, BallotButton, ChoiceHint } from "./ballot-box.js";
import { ContextBox, useFileDrop } from "./context.js";
import { FilePicker, Switch, sends, typed } from "./fields.js";
import { Icon } from "./icon.js";
import { Callout } from "./messages.js";
import { CouncilOptions, TaskOptions } from "./options.js";
import { TalkButton } from "./voice.js";

const MODES = ["judge", "chat", "followup", "task"];

/** @param {{conversationId?: string}} props With none, a question starts a new one. */
export function Composer({ conversationId = "" }) {
  const t = words.value.composer;
  const { question, context } = draft.value;
  const mode = draft.value.mode === "followup" && !subject.value ? "judge" : draft.value.mode;
  const running = turns.value.some((turn) => isOpen(turn) && isStored(turn));
  const [breach, setBreach] = useState(/** @type {ReturnType<typeof checkDraft>} */ (undefined));
  const Options = { judge: CouncilOptions, task: TaskOptions }[mode];
  const changed = chosenOptions(mode);
  const votes = mode === "judge";
  const placeholder = votes
    ? named(words.value.ballot.placeholders, ballotKind.value)
    : named(t.placeholders, mode);
  const dragging = useFileDrop(attach);

  useLayoutEffect(() => takeDraftTo(conversationId), [conversationId]);

  useEffect(focusQuestion, []);

  /** @param {On<HTMLElement>} event */
  async function submit(event) {
    event.preventDefault();
    const form = event.currentTarget.closest("form");
    if (!draft.value.question.trim() || uploading.value.length) return;
    if (mode !== "task" && supplies.value.length && !(await turnSuppliesIntoMaterial())) return;
    const found = checkDraft(mode);
    setBreach(found);
    if (found || !form?.isConnected || !form.reportValidity()) return;
    const [asked, files] = [drafted(mode), supplies.value];
    write({ question: "", mode });
    emptyDraft();
    supplies.value = [];
    refused.value = [];
    ask(asked, files);
  }

  /** A screenshot, mostly. @param {ClipboardEvent} event */
  function pasteFiles({ clipboardData: pasted }) {
    if (pasted?.files.length && !pasted.getData("text")) attach([...pasted.files]);
  }

  return html`
    <form
      class="composer card"
      novalidate
      data-dragging=${dragging}
      onSubmit=${submit}
      onInput=${() => setBreach(undefined)}
    >
      ${optionsShown.value && Options && html`<${Options} />`}
      ${votes && ballot.value.kind && html`<${BallotBox} />`}
      ${context !== null && html`<${ContextBox} text=${context} />`}
      <${DraftFiles} />
      <${LostFiles} losses=${refused.value} onDismiss=${dismiss} />
      ${breach && html`<${Callout} tone="caution" role="alert" title=${breach.name?.slice(0, MOST.nameChars)}><p>${words.value.limits[breach.rule]}</p><//>`}
      <${Addressee} mode=${mode} />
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
        <${FilePicker} label=${t.attach} onFiles=${attach}><${Icon} name="clip" /><//>
        ${Options && html`<${OptionsButton} changes=${Object.keys(changed).length} />`}
        <div class="row end">
          ${running && mayControl(owner.value) && html`<${Action} look="shrinks" icon="stop" label=${t.stop} run=${() => stop().then(focusQuestion)} />`}
          ${mode !== "task" && !supplies.value.length && html`<${TalkButton} mode=${mode} />`}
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

/** But not on a touch screen, where the keyboard would cover the answers. */
function focusQuestion() {
  if (matchMedia("(pointer: coarse)").matches) return;
  document.getElementById("question")?.focus({ preventScroll: true });
}

/** @param {string} name */
function dismiss(name) {
  refused.value = refused.value.filter((loss) => loss.name !== name);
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
    barred: value === "followup" && !subject.value && t.composer.needsRuling,
  }));
  /** @param {string} mode */
  const onValue = (mode) => write({ mode, about: null });
  return html`<${Switch}
    label=${t.composer.mode}
    options=${options}
    value=${mode}
    onValue=${onValue}
  />`;
}
