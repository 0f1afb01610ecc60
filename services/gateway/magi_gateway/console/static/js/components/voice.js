// Push-to-talk. Hold the button while speaking, or press it once to start and once to send.

import { html, useEffect, useRef } from "/static/vendor/preact.js";
import { voice } from "../state/server.js";
import { finishTalking, stopSpeaking, startTalking, talk } from "../state/voice.js";
import { words } from "../i18n/language.js";
import { Icon } from "./icon.js";

const HOLD_MS = 500;

const hearing = () => ["opening", "listening"].includes(talk.value?.phase ?? "");

/** A browser gives the microphone only to HTTPS and localhost. @param {{mode: string}} props */
export function TalkButton({ mode }) {
  const pressed = useRef(0);
  useEffect(() => () => void (hearing() && stopSpeaking()), []);
  if (!voice.value?.available || !navigator.mediaDevices) return null;

  function toggle() {
    if (talk.value?.phase === "listening") finishTalking();
    else if (hearing()) stopSpeaking();
    else startTalking(mode);
  }

  /** @param {On<HTMLElement, PointerEvent>} event */
  function press(event) {
    if (event.button) return;
    event.currentTarget.setPointerCapture(event.pointerId);
    pressed.current = event.timeStamp;
    toggle();
  }

  /** @param {PointerEvent} event */
  function release({ timeStamp }) {
    if (talk.value?.phase === "listening" && timeStamp - pressed.current > HOLD_MS) finishTalking();
  }

  // A click that no pointer made comes from a key, or from a screen reader.
  return html`
    <button
      type="button"
      class="talk"
      aria-label=${words.value.voice.talk}
      title=${words.value.voice.hint}
      aria-pressed=${hearing()}
      onPointerDown=${press}
      onPointerUp=${release}
      onClick=${(/** @type {MouseEvent} */ event) => event.detail === 0 && toggle()}
      onKeyDown=${(/** @type {KeyboardEvent} */ event) => event.key === "Escape" && stopSpeaking()}
    >
      <${Icon} name="microphone" />
    </button>
  `;
}

/** It is on every page, since an answer may be spoken after the user has moved on. */
export function TalkStatus() {
  const t = words.value.voice;
  const { phase, text } = talk.value ?? {};
  if (!phase) return null;
  const icon = phase === "listening" ? "microphone" : phase === "speaking" ? "speech" : "spinner";
  return html`
    <div class="talking card">
      <${Icon} name=${icon} />
      <p>
        <strong>${t.phases[phase]}</strong
        >${text && html`<span class="clamped" dir="auto">${text}</span>`}
      </p>
      <button onClick=${stopSpeaking}>${text ? t.stopSpeaking : words.value.cancel}</button>
    </div>
  `;
}
