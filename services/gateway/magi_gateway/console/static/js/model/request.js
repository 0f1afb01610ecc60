// From the user's choices to the fields of a request. Pure.

/** The server refuses a field of another mode, and a `rule` that would loosen a named council. */
const DEFAULTS = {
  judge: { council: "default", rule: "majority", on_split: "rule", early: false },
  task: { agent: null, success_criteria: [], budget_usd: 10, max_steps: 500, snapshot: null },
};

const OPTIONS = Object.values(DEFAULTS).flatMap(Object.keys);

/** The options that apply in a mode and differ from the server's own. @param {string} mode @param {Options} options @returns {Options} */
export function chosen(mode, options) {
  const defaults = { judge: DEFAULTS.judge, auto: DEFAULTS.judge, task: DEFAULTS.task }[mode] ?? {};
  const changed = Object.entries(defaults).flatMap(([name, usual]) => {
    const given = options[/** @type {keyof Options} */ (name)];
    const value = Array.isArray(given) ? given.filter((line) => line.trim()) : given;
    return value && String(value) !== String(usual) ? [[name, value]] : [];
  });
  return Object.fromEntries(changed);
}

/** A stored request, to be asked again as a new case. @param {Question} request @returns {Question} */
export function again(request) {
  const others = Object.entries(request).filter(([name]) => !OPTIONS.includes(name));
  const { question, mode } = request;
  return { ...Object.fromEntries(others), question, mode, ...chosen(mode, request) };
}

/** Whether the personas' settings may go with it. @param {Question} question */
export const takesSettings = ({ mode, council }) =>
  !["task", "followup"].includes(mode) && !council;
