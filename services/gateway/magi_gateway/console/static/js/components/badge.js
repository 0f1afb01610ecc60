// How each vote, ruling and status looks: a word and an icon, so that no meaning rests on colour.

import { html } from "/static/vendor/preact.js";
import { named, words } from "../i18n/language.js";
import { Icon } from "./icon.js";

/** @typedef {{tone: string, icon: import("./icon.js").IconName}} Look */

/** @param {string[]} keywords @param {Look} look */
const each = (keywords, look) => Object.fromEntries(keywords.map((keyword) => [keyword, look]));

/** @type {Record<string, Look>} */
const LOOKS = {
  approve: { tone: "yes", icon: "check" },
  approved: { tone: "yes", icon: "check" },
  reject: { tone: "no", icon: "cross" },
  rejected: { tone: "no", icon: "cross" },
  ...each(["choose", "chose", "chosen"], { tone: "choice", icon: "target" }),
  abstain: { tone: "absent", icon: "dash" },
  held: { tone: "caution", icon: "pause" },
  failed: { tone: "caution", icon: "warning" },
  unsent: { tone: "caution", icon: "warning" },
  sending: { tone: "plain", icon: "spinner" },
  running: { tone: "plain", icon: "spinner" },
  waiting: { tone: "plain", icon: "dots" },
  completed: { tone: "plain", icon: "speech" },
  done: { tone: "plain", icon: "check" },
  denied: { tone: "no", icon: "cross" },
  right: { tone: "yes", icon: "check" },
  wrong: { tone: "no", icon: "cross" },
  expired: { tone: "caution", icon: "warning" },
  overruled: { tone: "caution", icon: "turn" },
  asked: { tone: "plain", icon: "speech" },
  paused: { tone: "plain", icon: "pause" },
  queued: { tone: "plain", icon: "dots" },
  working: { tone: "plain", icon: "spinner" },
  blocked: { tone: "caution", icon: "pause" },
  idle: { tone: "plain", icon: "ring" },
  offline: { tone: "absent", icon: "dash" },
  classifying: { tone: "plain", icon: "spinner" },
  awaiting_confirmation: { tone: "caution", icon: "dots" },
  sent_back: { tone: "caution", icon: "turn" },
  on_hold: { tone: "caution", icon: "pause" },
  won: { tone: "yes", icon: "check" },
  lost: { tone: "no", icon: "cross" },
  ...each(["dispatched", "confirmed", "shipped", "fixed", "closed", "answered", "labelled"], {
    tone: "plain",
    icon: "check",
  }),
  ...each(["open", "proposed", "new", "todo", "current"], { tone: "plain", icon: "ring" }),
  ...each(["active", "doing", "qualified", "proposal"], { tone: "plain", icon: "play" }),
  "trust:active": { tone: "yes", icon: "check" },
  "trust:uncalibrated": { tone: "absent", icon: "dash" },
  "trust:withholding": { tone: "caution", icon: "pause" },
  ...each(["trust:void", "trust:drifting"], { tone: "no", icon: "warning" }),
  "job:queued": { tone: "plain", icon: "dots" },
  ...each(["job:running", "job:stopping"], { tone: "plain", icon: "spinner" }),
  "job:completed": { tone: "plain", icon: "check" },
  "job:cancelled": { tone: "plain", icon: "stop" },
  ...each(["job:stopped", "job:failed", "invalid"], { tone: "caution", icon: "warning" }),
  cancelled: { tone: "plain", icon: "stop" },
};

/** An unknown keyword never looks like an approval. @param {string} keyword @returns {Look} */
export const lookOf = (keyword) =>
  (Object.hasOwn(LOOKS, keyword) && LOOKS[keyword]) || { tone: "plain", icon: "dash" };

/** @param {{keyword: string, children: Children}} props */
export function Badge({ keyword, children }) {
  const { tone, icon } = lookOf(keyword);
  return html`<span class="badge" data-tone=${tone}><${Icon} name=${icon} />${children}</span>`;
}

/** A case's ruling or, unless it completed with one, its status. @param {{status: string, verdict?: string | null, choice?: string | null}} props */
export function Outcome({ status, verdict, choice }) {
  const { rulings, statuses } = words.value;
  const keyword = status === "completed" && verdict ? verdict : status;
  const text = (keyword === "chosen" && choice) || named({ ...rulings, ...statuses }, keyword);
  return html`<${Badge} keyword=${keyword}>${text}<//>`;
}

/** A label or a vote. A choice's options may have any names, even "approve". @param {{answer: string | null, chooses: boolean}} props */
export function AnswerBadge({ answer, chooses }) {
  const { votes, report } = words.value;
  if (answer === null) return html`<${Badge} keyword="held">${report.noRuling}<//>`;
  return html`<${Badge} keyword=${chooses ? "chosen" : answer}
    >${chooses ? answer : named(votes, answer)}<//
  >`;
}
