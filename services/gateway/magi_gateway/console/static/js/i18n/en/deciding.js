// Councils, what waits for a person, and trust.

export const deciding = {
  council: {
    name: "Council",
    rule: "Rule",
    rules: { median: "Median", majority: "Majority", unanimous: "Unanimous" },
    onSplit: "If the vote is split",
    onSplits: { rule: "Apply the rule", debate: "Debate", human: "Ask a person" },
    early: "Close as soon as the other votes cannot change the ruling",
  },

  waiting: {
    kinds: {
      approval: "Approval",
      question: "Question",
      split: "Split vote",
      calibration: "Withheld ruling",
      route: "Route",
      todo: "Todo",
      audit: "Audit",
    },
    titles: {
      split: "The council is divided, and leaves the ruling to you",
      calibration: "The council has not earned this ruling, and leaves it to you",
      route: "Where should this go?",
    },
    openCase: "Open the case",
    needsText: "Write a few words first.",
    /** @param {string} agent @param {string} tool */
    asksToCall: (agent, tool) => `${agent} asks to call ${tool}`,
    /** @param {string} agent */
    asks: (agent) => `${agent} has a question`,
    binds: "Your answer covers exactly these arguments, once. If it expires, it is denied.",
    /** @param {string} owner */
    from: (owner) => `from ${owner}`,
    /** @param {string} time */
    expires: (time) => `Expires ${time}`,
    task: "Task",
    attached: "Attached",
    /** @param {string} count */
    inTheCase: (count) => `${count}, in the case`,
    isCut: "What ends in … is cut short. Read it whole in the case",
    notYours: "Not yours to decide.",
    /** @param {string} count @param {string} needed */
    signed: (count, needed) => `${count} of ${needed} have signed`,
    /** @param {string} needed */
    takes: (needed) => `Approval takes ${needed} people`,
    /** @param {string} count @param {string} needed */
    counted: (count, needed) => `Counted as ${count} of ${needed}, and not decided yet`,
    /** @param {string} done @param {string} what */
    confirmation: (done, what) => `${done}: ${what}`,
    /** @param {string} person */
    by: (person) => `by ${person}`,
    /** @param {string} option */
    chosen: (option) => `Chosen: ${option}`,
    settled: {
      approved: "Approved",
      denied: "Denied",
      rejected: "Rejected",
      answered: "Answered",
      right: "Marked right",
      wrong: "Marked wrong",
      labelled: "Marked",
      confirmed: "Sent on",
      discarded: "Discarded",
      sent_back: "Sent back",
      done: "Done",
      expired: "Expired",
      cancelled: "Its case was cancelled",
      failed: "Its case failed",
      deleted: "Deleted",
      gone: "No longer waiting",
    },
    councilSplit: "The council did not settle it. Read its reasons",
    /** @param {string} verdict */
    proposed: (verdict) => `By the count alone it would be: ${verdict}. That is not a ruling.`,
    /** @param {string} intent @param {string} confidence */
    guess: (intent, confidence) => `Taken for: ${intent} (${confidence})`,
    reason: "Reason",
    optionalReason: "Reason (optional)",
    yourAnswer: "Your answer",
    comment: "Comment",
    route: "Send it to",
    unpicked: "Choose…",
    approve: "Approve",
    approved: "Approved",
    deny: "Deny",
    denied: "Denied",
    reject: "Reject",
    rejected: "Rejected",
    pick: "Your pick",
    choose: "Choose",
    answer: "Answer",
    answered: "Answered",
    confirm: "Confirm",
    confirmed: "Sent on",
    discard: "Discard",
    discarded: "Discarded",
    sendBack: "Send back",
    sentBack: "Sent back",
    done: "Done",
  },

  label: {
    ask: "Was this ruling right?",
    /** @param {string} person */
    askOf: (person) => `Was the ruling by ${person} right?`,
    askExpired: "What should the ruling have been?",
    /** @param {string} ruling */
    ofCouncil: (ruling) => `You are marking the council's ruling: ${ruling}.`,
    /** @param {string} ruling */
    ofPrecedents: (ruling) => `You are marking the ruling by precedent: ${ruling}.`,
    /** @param {string} person @param {string} ruling @param {string} council */
    ofPerson: (person, ruling, council) =>
      `You are marking the ruling by ${person}: ${ruling}. The council's own was: ${council}.`,
    /** @param {string} council */
    ofExpiry: (council) => `Nobody ruled in time. The council's own ruling was: ${council}.`,
    /** @param {string} person */
    wasRight: (person) => `${person} was right`,
    /** @param {string} person */
    wasWrong: (person) => `${person} was wrong`,
    audit: "This ruling was drawn at random for a check. Was it right?",
    right: "Right",
    wrong: "Wrong",
    shouldApprove: "Should be approved",
    shouldReject: "Should be rejected",
    rightOption: "It should have been",
    save: "Save the mark",
    /** @param {string} option */
    shouldBe: (option) => `Should be ${option}`,
    /** @param {string} mark @param {string} by */
    marked: (mark, by) => `Marked “${mark}” by ${by}`,
    leaves: "A mark leaves the ruling as it is. It is what the council is measured against.",
    note: "Note (optional)",
    saved: "Your mark is saved",
    remove: "Remove the mark",
  },

  trust: {
    lead: "How much each council decides alone, and how often people then find it wrong. A policy puts a bound on that error.",
    all: "All councils",
    tabs: { overview: "Overview", precedents: "Precedents", edit: "Edit" },
    standing: "How far it can be trusted",
    noSuchCouncil: "There is no such council",
    setUp: "Set up a policy",
    meanings: {
      uncalibrated: "It has no policy, so its rulings stand with no bound on their error.",
      withholding: "Every ruling is put to a person.",
      void: "A prompt, a model, the rule or the precedents have changed, so its rulings wait for a person.",
      drifting:
        "The figures below are no longer those that its policy was fitted to. Calibrate again.",
    },
    states: {
      uncalibrated: "Not calibrated",
      active: "Calibrated",
      withholding: "Withholding",
      void: "Policy void",
      drifting: "Drifting",
    },
    alarms: {
      void: "The council is not what the policy was fitted to, so that no longer holds. Calibrate again.",
      error: "Drift: audits show more error than the bound allows.",
      coverage: "Drift: coverage has moved from what was fitted, so the cases may have changed.",
    },
    noDrift: "No drift has been detected.",
    coverage: "Coverage: decided alone",
    error: "Observed error: wrong when audited",
    expected: "Expected",
    bound: "Bound",
    noData: "Nothing to measure yet",
    /** @param {string} count @param {string} of @param {string} low @param {string} high */
    share: (count, of, low, high) => `${count} of ${of}. 95% interval: ${low} to ${high}`,
    /** @param {string} all @param {string} sampled */
    labels: (all, sampled) => `Labels: ${all} (${sampled} drawn at random)`,
    /** @param {string} time @param {string} by @param {string} rate */
    policy: (time, by, rate) => `Policy of ${time}, by ${by} · ${rate} audited`,
    /** @param {string} count */
    audits: (count) => `Audits waiting: ${count}`,
  },
};
