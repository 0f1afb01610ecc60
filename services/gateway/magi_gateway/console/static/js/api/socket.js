// The one WebSocket. It follows cases, and after a drop resumes each from its last event.

import { signal } from "/static/vendor/preact.js";
import { parse } from "./json.js";
import { key, turnedAway } from "./key.js";

const BAD_KEY = 1008;
const PASSING = ["unavailable", "rate_limited"];
const FIRST_WAIT_MS = 250;
const LONGEST_WAIT_MS = 5000;
// A browser cannot ping, and never learns of a connection that died without a word.
const SILENCE_MS = 30_000;

/**
 * @typedef {object} Follower
 * @property {(event: CaseEvent) => void} onEvent
 * @property {(problem: Problem) => void} onRefusal
 */

/**
 * Until its `ref` is acknowledged, a case's events are left over from an earlier subscription.
 * @typedef {Follower & {id: string, after: number, ref?: number, acknowledged?: boolean}} Subscription
 */

export class CaseSocket {
  /** True from a drop until the gateway answers again. */
  lost = signal(false);

  /** @type {Map<string, Subscription>} */
  #cases = new Map();
  /** @type {WebSocket | null} */
  #socket = null;
  #wait = FIRST_WAIT_MS;
  #timer = 0;
  #refs = 0;

  /** Open a new socket at once, in place of any other. */
  connect() {
    this.close();
    const socket = new WebSocket(`${location.origin.replace("http", "ws")}/ws`);
    socket.onopen = () => this.#resume();
    socket.onmessage = ({ data }) => this.#receive(parse(data));
    socket.onclose = ({ code }) => (code === BAD_KEY ? turnedAway() : this.#reconnectSoon());
    this.#socket = socket;
  }

  close() {
    clearTimeout(this.#timer);
    if (!this.#socket) return;
    this.#socket.onmessage = this.#socket.onclose = null;
    this.#socket.close();
    this.#socket = null;
  }

  /** Hear a case's events from its first to its last. @param {string} id @param {Follower} follower */
  follow(id, follower) {
    if (this.#cases.has(id)) return;
    const subscription = { ...follower, id, after: 0 };
    this.#cases.set(id, subscription);
    this.#subscribe(subscription);
  }

  /** @param {string} id */
  unfollow(id) {
    if (this.#cases.delete(id)) this.#send({ type: "unsubscribe", case_id: id });
  }

  #resume() {
    this.lost.value = false;
    if (key.value) this.#send({ type: "auth", key: key.value });
    for (const subscription of this.#cases.values()) this.#subscribe(subscription);
  }

  /** @param {Subscription} subscription */
  #subscribe(subscription) {
    const { id, after } = subscription;
    subscription.ref = ++this.#refs;
    this.#send({ type: "subscribe", case_id: id, after, ref: subscription.ref });
    this.#expectMore();
  }

  /** @param {CaseEvent | {seq?: undefined, ref: number | null, error?: Problem}} frame */
  #receive(frame) {
    this.#expectMore();
    if (frame.seq === undefined) return this.#answered(frame.ref, frame.error);
    const subscription = this.#cases.get(frame.case_id);
    if (!subscription?.acknowledged) return;
    this.#wait = FIRST_WAIT_MS;
    subscription.after = frame.seq;
    if (frame.type === "case_closed") this.#cases.delete(frame.case_id);
    subscription.onEvent(frame);
  }

  /** @param {number | null} ref @param {Problem} [problem] */
  #answered(ref, problem) {
    const subscription = [...this.#cases.values()].find((waiting) => waiting.ref === ref);
    if (!subscription) return;
    if (!problem) {
      subscription.acknowledged = true;
    } else if (PASSING.includes(problem.code)) {
      this.#reconnectSoon();
    } else {
      this.#cases.delete(subscription.id);
      subscription.onRefusal(problem);
    }
  }

  #expectMore() {
    if (this.#socket?.readyState !== WebSocket.OPEN) return;
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#cases.size && this.connect(), SILENCE_MS);
  }

  #reconnectSoon() {
    this.close();
    this.lost.value = true;
    this.#timer = setTimeout(() => this.connect(), this.#wait);
    this.#wait = Math.min(this.#wait * 2, LONGEST_WAIT_MS);
  }

  /** A frame that cannot go now is not needed: `#resume` says it all again. @param {object} frame */
  #send(frame) {
    if (this.#socket?.readyState === WebSocket.OPEN) this.#socket.send(JSON.stringify(frame));
  }
}
