// What the server would refuse in a draft or a setting, found before it is sent. Pure.

export const MOST = {
  fileBytes: 16 << 20,
  attachments: 20,
  steps: 100_000,
  criteria: 50,
  options: 200,
  nameChars: 80,
  descriptionChars: 2000,
  weight: 1_000_000,
  role: 200,
  role_description: 10_000,
  thinking_budget_tokens: 64_000,
};

const SNAPSHOT = /^[\w-]{1,64}(@\d{1,6})?$/;

/** `name` is the option or the criterion at fault. @typedef {{rule: keyof typeof import("../i18n/en/asking.js").asking.limits, name?: string}} Breach */

/** @param {Question} question @returns {Breach | undefined} */
export function breachIn({ attachments = [], options = [], rubric = [] }) {
  if (attachments.length > MOST.attachments) return { rule: "attachments" };
  if (options.length > MOST.options) return { rule: "options" };
  const seen = new Set();
  for (const { name, description = "" } of [...options, ...rubric]) {
    const folded = name.normalize("NFKC").toLowerCase().trim().replace(/\s+/g, " ");
    if ([...name].length > MOST.nameChars) return { rule: "longName", name };
    if ([...description].length > MOST.descriptionChars) return { rule: "longDescription", name };
    if (folded === "abstain") return { rule: "abstain", name };
    if (seen.has(folded)) return { rule: "twice", name };
    seen.add(folded);
  }
}

/** @param {Options} options @returns {Breach | undefined} */
export function breachInTask({ budget_usd = 1, max_steps = 1, snapshot, success_criteria = [] }) {
  if (budget_usd <= 0) return { rule: "budget" };
  if (!Number.isInteger(max_steps) || max_steps < 1 || max_steps > MOST.steps) {
    return { rule: "steps" };
  }
  if (snapshot && !SNAPSHOT.test(snapshot)) return { rule: "snapshot" };
  if (success_criteria.filter((line) => line.trim()).length > MOST.criteria) {
    return { rule: "criteria" };
  }
}

/** @param {string} field Of a persona's settings. @param {unknown} value */
export function isWithinLimit(field, value) {
  if (field === "role" || field === "role_description")
    return [...String(value)].length <= MOST[field];
  if (typeof value !== "number") return true;
  return Number.isInteger(value) && value >= 0 && value <= MOST.thinking_budget_tokens;
}
