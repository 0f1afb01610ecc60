// What an evaluation or a calibration found, and who has decided a council's cases.

export const reports = {
  report: {
    candidate: "Candidate",
    present: "Present council",
    thePresent: "the present council",
    outcomes: {
      /** @param {string} other */
      better: (other) => `Better than ${other}`,
      /** @param {string} other */
      worse: (other) => `Worse than ${other}`,
      /** @param {string} other */
      unclear: (other) => `No clear difference from ${other}`,
    },
    /** @param {string} better @param {string} worse */
    contrast: (better, worse) =>
      `Cases that only it got right: ${better}. Cases that only the other got right: ${worse}.`,
    /** @param {string} more @param {string} fewer */
    looser: (more, fewer) =>
      `It approves wrongly more often: ${more} new false approvals, against ${fewer} avoided.`,
    /** @param {string} count */
    accuracyOn: (count) => `Accuracy on ${count} cases`,
    accuracy: "Accuracy",
    falseApprovals: "False approvals",
    falseRejections: "False rejections",
    undecided: "Undecided",
    agreement: "Agreement",
    unanimous: "Unanimous",
    whenUnanimous: "Right if unanimous",
    whenSplit: "Right if split",
    /** @param {string} low @param {string} high */
    interval: (low, high) => `${low}–${high}`,
    intervals:
      "Under each rate is its 95% interval. A case that was held or that failed is not right.",
    plot: "Error against coverage",
    plotLead:
      "Each point lets weaker rulings stand alone than the one before it. Its height is the share of those that were wrong, with a 95% interval.",
    figures: "The plot's figures",
    threshold: "Behind the ruling",
    coverage: "Decided alone",
    error: "Wrong",
    everySeat: "every seat",
    /** @param {string} share */
    ofTheVote: (share) => `${share} of the vote`,
    /** @param {string} agreed @param {string} confidence */
    atConfidence: (agreed, confidence) => `${agreed} at confidence ${confidence}`,
    confusions: "Commonest mistakes",
    cases: "Cases",
    /** @param {string} count */
    mistakes: (count) => `Cases that it did not get right: ${count}`,
    noMistakes: "It got every case right.",
    label: "Label",
    ruled: "Ruled",
    noRuling: "No ruling",
    /** @param {string} number */
    row: (number) => `Row ${number}`,
  },

  calibration: {
    set: "The policy was put in force",
    notSet: "A policy was found, and not put in force",
    dryRun: "This job was only to show it.",
    missing: "The cases that are missing may be the hard ones. Mend them, and run it again.",
    declined: {
      too_few_labels: "There are too few labels for this bound",
      chance: "It has not done better than chance",
      error_too_high: "It is wrong too often for this bound",
    },
    /** @param {string} needed @param {string} labels */
    needs: (needed, labels) => `It takes about ${needed} labelled cases, and there were ${labels}.`,
    improve: "The details below say why.",
    unchanged: "Any policy that the council had is unchanged.",
    /** @param {string} confidence @param {string} error */
    promise: (confidence, error) =>
      `With ${confidence} confidence, at most ${error} of the rulings that stand alone are wrong.`,
    byPrecedent: "Close precedents that agree decide first.",
    /** @param {string} strength */
    bySeats: (strength) => `The weakest ruling that stands alone has ${strength} behind it.`,
    notBySeats: "Every other case goes to the seats, and then to a person.",
    /** @param {string} cases @param {string} covered @param {string} errors */
    evidence: (cases, covered, errors) =>
      `Of ${cases} labelled cases, ${covered} stood alone, and ${errors} of those were wrong.`,
    /** @param {string} count */
    falseApprovals: (count) => `False approvals among them: ${count}.`,
    details: "What was tested",
    covered: "Rulings",
    errors: "Wrong",
    bound: "Error is at most",
    test: "Test",
    passed: "Passed",
    failed: "Not passed",
  },

  shares: {
    title: "Who decides",
    chart: "The share of each day's cases that precedents, the council and people decided",
    deciders: { precedent: "Precedent", council: "Council", person: "Person", expiry: "Expiry" },
    cost: "Cost of a case",
    error: "Wrong when audited",
    /** @param {string} wrong @param {string} of */
    wrongOf: (wrong, of) => `${wrong} of ${of} wrong`,
    noAudits: "No audits",
    table: "Day by day",
    none: "No case was decided in this period.",
    ofEveryone:
      "It counts everyone's cases, by days in UTC. A model with no known price adds no cost.",
    ofYours: "It counts your own cases, by days in UTC. A model with no known price adds no cost.",
  },
};
