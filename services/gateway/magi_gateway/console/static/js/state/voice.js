// A spoken question, from the press of the button to the end of the spoken answer.

import { signal } from "/static/vendor/preact.js";
import { Refusal } from "../api/http.js";
import { key } from "../api/key.js";
import { Loudspeaker, record } from "../voice/audio.js";
import { address, adopt } from "./actions.js";
import { drafted, emptyDraft } from "./draft.js";
import { fail } from "./notices.js";
import { voice } from "./server.js";

/** `text` is the transcript, and then what is being read out. */
export const talk = signal(
  /** @type {{phase: "opening" | "listening" | "transcribing" | "deciding" | "speaking", text?: string} | null} */ (
    null
  ),
);

/** Each question has a socket of its own, so that closing it drops all that was on its way. */
class Utterance {
  #over = new AbortController();
  #spoken = new AbortController();
  #socket = new WebSocket(`${location.origin.replace("http", "ws")}/ws/voice`);
  /** @type {Loudspeaker | undefined} */
  #loudspeaker;
  #request;

  /** @param {CaseRequest} request */
  constructor(request) {
    this.#request = request;
    this.#socket.binaryType = "arraybuffer";
    this.#socket.onopen = () =>
      this.#listen().catch((error) => this.#fail("microphone", error.message));
    this.#socket.onmessage = ({ data }) =>
      typeof data === "string" ? this.#receive(JSON.parse(data)) : this.#loudspeaker?.play(data);
    this.#socket.onclose = ({ reason }) => this.#fail("unreachable", reason || location.origin);
    talk.value = { phase: "opening" };
  }

  async #listen() {
    const { question: _, ...fields } = this.#request;
    if (key.value) this.#send({ type: "auth", key: key.value });
    this.#send({ type: "listen", ...fields });
    await record((pcm) => this.#socket.send(pcm), this.#spoken.signal);
    if (this.#spoken.signal.aborted) return;
    talk.value = { phase: "listening" };
    setTimeout(() => this.finish(), 1000 * ((voice.value?.max_seconds ?? 60) - 1));
  }

  finish() {
    if (this.#spoken.signal.aborted) return;
    this.#spoken.abort();
    this.#send({ type: "end", ref: "end" });
    talk.value = { phase: "transcribing" };
  }

  close() {
    if (this.#over.signal.aborted) return;
    this.#spoken.abort();
    this.#over.abort();
    this.#socket.onopen = this.#socket.onmessage = this.#socket.onclose = null;
    this.#socket.close();
    talk.value = null;
  }

  /** The case's own events are ignored here, and read from the socket like any other's. @param {VoiceFrame} frame */
  #receive(frame) {
    if (frame.seq) return;
    if (frame.error) return this.#fail(frame.error.code, frame.error.message);
    if (frame.type === "transcript") {
      this.#request = { ...this.#request, question: frame.text };
    } else if (frame.type === "ack" && frame.ref === "end") {
      talk.value = { phase: "deciding", text: this.#request.question };
      emptyDraft();
      adopt(this.#request);
    } else if (frame.type === "speech_start") {
      this.#loudspeaker = new Loudspeaker(frame.sample_rate, this.#over.signal);
      talk.value = { phase: "speaking", text: frame.text };
    } else if (frame.type === "speech_end") {
      setTimeout(() => this.close(), 1000 * (this.#loudspeaker?.secondsLeft ?? 0));
    }
  }

  /** @param {string} code @param {string} message */
  #fail(code, message) {
    if (!this.#over.signal.aborted) fail(new Refusal({ code, message }));
    this.close();
  }

  /** @param {object} frame */
  #send(frame) {
    this.#socket.send(JSON.stringify(frame));
  }
}

/** @type {Utterance | undefined} */
let current;

/** It interrupts an answer that is being spoken. @param {string} mode */
export function startTalking(mode) {
  stopSpeaking();
  current = new Utterance(address(drafted(mode)));
}

export const finishTalking = () => current?.finish();

export const stopSpeaking = () => current?.close();
