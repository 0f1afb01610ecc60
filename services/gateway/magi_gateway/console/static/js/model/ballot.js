// The kinds of ballot, and the way from what a user types to a request's terms. Pure.

export const KINDS = ["yes_no", "choice", "ordered", "rubric"];
export const MOST_CRITERIA = 20;

/** @type {Criterion} */
export const NEW_CRITERION = { name: "", description: "", scale: [1, 5], weight: 1 };

const BULLET = /^\s*(?:[-*]\s|\d+[.)]\s|[•・])/;
// The colon of a time or an address starts no description.
const DESCRIPTION = /:\s|：(?!\d)|\t/;

/** @param {Terms} [terms] */
export function kindOf({ options, ordered, rubric } = {}) {
  if (rubric?.length) return "rubric";
  return options?.length ? (ordered ? "ordered" : "choice") : "yes_no";
}

/** Only the default council takes a request's terms, and only if it has none. @param {string} name @param {Terms} [council] */
export const takesTerms = (name, council) => name === "default" && kindOf(council) === "yes_no";

/** Empty unless it is a choice. @param {Terms | null} [terms] */
export const optionNames = (terms) => terms?.options?.map(({ name }) => name) ?? [];

/** @param {Final} final */
export const optionsOf = ({ council }) => optionNames(council);

/** Each option is a line, `name` or `name: description`. A lone line may list names. @param {string} text @returns {BallotOption[]} */
export function readOptions(text) {
  const lines = text.split("\n").filter((line) => line.trim());
  const listed = lines.length === 1 && !DESCRIPTION.test(text) ? text.split(/[,、，;]/) : lines;
  return listed
    .map((entry) => {
      const line = entry.replace(BULLET, "").trim();
      const end = line.match(DESCRIPTION)?.index ?? line.length;
      return { name: line.slice(0, end).trim(), description: line.slice(end + 1).trim() };
    })
    .filter(({ name }) => name);
}

/** @param {BallotDraft} ballot @returns {Terms} */
export function termsOf({ kind, options, rubric, pass_mark }) {
  if (kind === "rubric") return { rubric: rubric.filter(({ name }) => name.trim()), pass_mark };
  if (kind !== "choice" && kind !== "ordered") return {};
  return { options: readOptions(options), ...(kind === "ordered" && { ordered: true }) };
}

/** The reverse of `termsOf`. @param {Terms} terms @returns {Partial<BallotDraft>} */
export function draftOf(terms) {
  const { options, rubric, pass_mark } = terms;
  if (rubric?.length) return { kind: "rubric", rubric, pass_mark };
  if (!options?.length) return { kind: null };
  const lines = options.map(({ name, description }) => [name, description].filter(Boolean));
  return { kind: kindOf(terms), options: lines.map((line) => line.join(": ")).join("\n") };
}
