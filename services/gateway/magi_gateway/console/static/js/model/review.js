// Putting a review's findings on the lines of its diff.

const FIRST_LINES = 200;
const AROUND_A_FINDING = 8;

/**
 * The files with findings come first, in the findings' order, even if the diff lacks them.
 * @param {Finding[]} findings
 * @param {FileChange[]} files
 * @returns {ReviewedFile[]}
 */
export function reviewedFiles(findings, files) {
  const changes = new Map(files.map((file) => [file.path, file]));
  const found = Map.groupBy(findings, ({ path }) => path);
  return [...new Set([...found.keys(), ...changes.keys()])].map((path) => ({
    ...(changes.get(path) ?? { path }),
    findings: found.get(path) ?? [],
  }));
}

/** A file's lines, and the findings that are on none of them. @param {ReviewedFile} file */
export function placed({ hunks = [], findings }) {
  const lines = hunks.flatMap(numbered);
  const elsewhere = findings.filter((finding) => {
    const covered = lines.filter((line) => covers(finding, line));
    for (const line of covered) line.faulted = true;
    covered.at(-1)?.findings.push(finding);
    return covered.length === 0;
  });
  return { lines, elsewhere };
}

/** Of a long diff, what is around its findings, or else its start. @param {DiffLine[]} lines */
export function excerpt(lines) {
  const faulted = lines.flatMap((line, index) => (line.faulted ? index : []));
  if (lines.length <= FIRST_LINES || faulted.length === 0) return lines.slice(0, FIRST_LINES);
  /** @param {number} index */
  const isNear = (index) => faulted.some((at) => Math.abs(at - index) <= AROUND_A_FINDING);
  return lines.flatMap((line, index) => {
    if (!isNear(index)) return [];
    return isNear(index - 1) ? line : { heading: "", ...line };
  });
}

/** @param {Hunk} hunk @returns {DiffLine[]} */
function numbered({ heading = "", old_start: old, new_start: next, lines }) {
  return lines.map((line, index) => ({
    sign: line.charAt(0),
    old: line[0] === "+" ? null : old++,
    new: line[0] === "-" ? null : next++,
    text: line.slice(1).replace(/\r$/, ""),
    ...(index === 0 && { heading }),
    faulted: false,
    findings: [],
  }));
}

/** @param {Finding} finding @param {DiffLine} line */
function covers({ line: first, end_line: last, old_line: removedAt, quote, state }, line) {
  if (removedAt == null) return line.new !== null && first <= line.new && line.new <= last;
  // An earlier review's number is of another old file than this diff's.
  if (state !== "new" || line.sign !== "-" || line.old === null) return false;
  return removedAt <= line.old && line.old < removedAt + quote.split("\n").length;
}
