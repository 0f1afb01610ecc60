// What each kind of record holds. Pure.

const LEVELS = ["low", "medium", "high"];

/** @param {string[]} parts @returns {FieldKind} */
const group = (...parts) => ({ parts });

/**
 * By the plural, as in the API's paths. A status is `editable` unless an answer sets it.
 * @type {Record<string, RecordKind>}
 */
export const KINDS = {
  inputs: {
    statuses: ["classifying", "awaiting_confirmation", "dispatched", "confirmed", "discarded"],
    fields: {
      summary: "prose",
      entities: group("customer", "project", "person", "amount", "date"),
    },
    facts: ["route_to"],
  },
  todos: {
    prefix: "TODO",
    statuses: ["open", "approved", "rejected", "sent_back", "done"],
    fields: { due: "date", about: "id", detail: "prose" },
    facts: ["due"],
  },
  features: {
    prefix: "FEAT",
    editable: true,
    statuses: ["proposed", "approved", "rejected", "sent_back", "shipped"],
    fields: {
      priority: { choices: [...LEVELS, "urgent"] },
      effort: { choices: ["small", "medium", "large"] },
      problem: "prose",
      user_stories: "lines",
      acceptance_criteria: "lines",
    },
    facts: ["priority", "effort"],
    related: ["todos", "projects"],
  },
  bugs: {
    prefix: "BUG",
    editable: true,
    statuses: ["open", "fixed", "duplicate", "closed"],
    fields: {
      severity: { choices: [...LEVELS, "critical"] },
      description: "prose",
      steps: "lines",
      expected: "prose",
      actual: "prose",
      test_cases: "lines",
      duplicates: "ids",
    },
    facts: ["severity"],
  },
  leads: {
    prefix: "LEAD",
    editable: true,
    statuses: ["new", "qualified", "proposal", "won", "lost"],
    fields: {
      company: "name",
      contact: "text",
      amount: "number",
      currency: "currency",
      meddic: group(
        "metrics",
        "economic_buyer",
        "decision_criteria",
        "decision_process",
        "identify_pain",
        "champion",
      ),
      next_actions: "lines",
    },
    facts: ["company", "amount", "currency"],
  },
  projects: {
    prefix: "PROJ",
    editable: true,
    statuses: ["active", "on_hold", "done", "cancelled"],
    fields: { due: "date", about: "id", goal: "prose" },
    facts: ["due"],
    about: "features",
    related: ["tasks"],
  },
  tasks: {
    prefix: "TASK",
    editable: true,
    statuses: ["todo", "doing", "blocked", "done"],
    fields: { assignee: "text", due: "date", about: "id", detail: "prose" },
    facts: ["about", "assignee", "due"],
    about: "projects",
  },
  notes: {
    prefix: "NOTE",
    editable: true,
    statuses: ["current", "archived"],
    fields: { body: "prose", tags: "lines" },
    facts: ["tags"],
  },
};

/** An input's id has no prefix. @param {string} id */
export const kindOf = (id) =>
  Object.keys(KINDS).find((kind) => id.startsWith(`${KINDS[kind]?.prefix}-`)) ?? "inputs";
