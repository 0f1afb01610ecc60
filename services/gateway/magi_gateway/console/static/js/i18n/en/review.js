// A code review.

export const review = {
  review: {
    title: "Code review",
    /** @param {number} n */
    findings: (n) => (n === 1 ? "1 finding" : `${n || "No"} findings`),
    /** @param {number} n */
    read: (n) => (n === 1 ? "1 file read" : `${n} files read`),
    previous: "Since the previous review",
    /** @param {number} n */
    omitted: (n) => `There was no room for ${n} more of the findings.`,
    /** @param {string} n */
    allFiles: (n) => `Show all ${n} files`,
    /** @param {string} n */
    allLines: (n) => `Show all ${n} lines`,
    fixed: "Fixed",
    dismissed: "Dismissed",
    unconfirmed: "With no second voice",
    leftOut: "Files left out",
    suggestion: "Suggestion",
    /** @param {string} seats */
    foundBy: (seats) => `Found by ${seats}`,
    detector: "Found by the secret detector",
    /** @param {string} seat */
    confirmedBy: (seat) => `Confirmed by ${seat}`,
    removed: "About removed code",
    severities: { low: "Low", medium: "Medium", high: "High" },
    states: {
      open: "Still open",
      refuted: "Refuted",
      unchecked: "Not checked",
      fixed: "Fixed",
      dismissed: "Dismissed",
    },
    reasons: {
      lock: "Lock files",
      generated: "Generated",
      vendored: "Vendored",
      binary: "Binary",
      submodule: "Submodules",
      excluded: "Excluded",
      size: "Not read, being too large",
      budget: "Not read, for want of budget",
      failure: "Not read by enough seats",
    },
  },
};
