// Ordering a batch, an evaluation or a calibration, and following it.

export const jobs = {
  jobs: {
    lead: "Put a whole sheet of cases to a council, measure it, or give it a policy. The server does the work, so you can close this page.",
    new: "New job",
    all: "All jobs",
    none: "No jobs yet.",
    kind: "Kind of job",
    kinds: { batch: "Batch", evaluation: "Evaluation", calibration: "Calibration" },
    trial: "Trial of a candidate",
    purposes: {
      batch: "The council rules on each row, and you get the sheet back with its rulings.",
      evaluation: "See how often the council is right, on cases whose answers you know.",
      calibration:
        "Find how firm a ruling must be to stand alone. Weaker ones will then wait for a person.",
    },
    start: { batch: "Run", evaluation: "Evaluate", calibration: "Calibrate" },
    statuses: {
      queued: "Queued",
      running: "Running",
      stopping: "Stopping",
      completed: "Finished",
      stopped: "Stopped early",
      cancelled: "Cancelled",
      failed: "Failed",
    },
    progressName: "Progress",
    preparing: "Reading the cases",
    /** @param {string} done @param {string} total */
    progress: (done, total) => `${done} of ${total} cases`,
    /** @param {string} cost */
    cap: (cost) => `Cap ${cost}`,
    /** @param {string} cost */
    withEarlier: (cost) => `${cost}, with the rulings that it reuses`,
    capped:
      "The cap was reached, or a model has no known price to count against it. To go on, raise the cap or empty it. It counts what has been spent so far.",
    goesOn: "It goes on if you close this page.",
    cancel: "Cancel the job",
    finishing: "No more cases are opened. Those that are open are left to finish.",
    cancelNow: "Cancel the open cases too",
    rulings: "Rulings",
    rows: { invalid: "Bad rows", pending: "Not asked" },
    download: "Download",
    soFar: "The sheet has the rulings so far.",
    someWait:
      "Some rows wait for a person. Once they are ruled on, run this again to fill them in.",
    openInbox: "Open the inbox",
    toMeasure:
      "To measure the council, give the downloaded sheet a column “label” with the right answers. No model is called again.",
    evaluateSheet: "Evaluate a labelled sheet",
    incomplete: "Some cases are missing from these figures",
    /** @param {string} count */
    failed: (count) => `Cases that failed, and count as not right: ${count}`,
    /** @param {string} count */
    badRows: (count) => `Rows that could not be used: ${count}`,
    again: "Run again",
    reused: "Rulings that have been made are not paid for again.",
    setPolicy: "Give the council a policy",
    /** @param {string} fewest @param {string} cases */
    tooFewCases: (fewest, cases) =>
      `A bound of 5% takes at least ${fewest} labelled cases, and there were ${cases}. Give a longer sheet, or allow more error.`,
    seeCouncil: "See the council",
    editCouncil: "Edit the council",
    deleteTitle: "Delete this job?",
    deleteWarning:
      "Its results can no longer be downloaded or reused. Its cases stay in the history.",
  },

  order: {
    cases: "Cases",
    aSheet: "A sheet",
    sameSheet: "The same sheet",
    anotherSheet: "Another sheet",
    labels: "People's labels",
    sheet: "Sheet (CSV, Excel or JSON Lines)",
    shape: "It needs a column “question”, and may have “context”.",
    /** @param {string} answers */
    labelsAre: (answers) => `A column “label” holds each right answer: ${answers}.`,
    blank: "Download a blank sheet",
    otherColumns: "Other column names, or another encoding",
    encoding: "Encoding",
    encodings: {
      "utf-8": "Unicode (UTF-8 or UTF-16)",
      cp1252: "Western European (cp1252)",
      cp1250: "Central European (cp1250)",
      cp1251: "Cyrillic (cp1251)",
      shift_jis: "Japanese (Shift-JIS)",
      "euc-jp": "Japanese (EUC-JP)",
      gb18030: "Simplified Chinese (GBK)",
      big5: "Traditional Chinese (Big5)",
      "euc-kr": "Korean (EUC-KR)",
    },
    columns: {
      question_column: "Column of questions",
      context_column: "Column of context",
      label_column: "Column of labels",
      sheet: "Tab of the workbook",
    },
    /** @param {string} count */
    usable: (count) => `Labels that can be used: ${count}.`,
    /** @param {string} count */
    precedents: (count) => `Precedents: ${count}.`,
    tooFew: "That is too few. Use a sheet, or gather more first.",
    /** @param {string} count */
    allLabels: (count) =>
      `Also use the ${count} that were not drawn at random. This is sound only if nobody chose which cases to label.`,
    bound: {
      max_error: "Most error (%)",
      confidence: "Confidence (%)",
      audit_rate: "Rulings to audit (%)",
    },
    /** @param {string} count */
    fewest: (count) =>
      `This takes at least ${count} labelled cases, and more if the council gets any wrong.`,
    once: "Each try on the same cases adds to the risk of a false pass.",
    askAgain: "Ask the council as it is now, even where the cases have votes",
    dryRun: "Only show the policy, and do not put it in force",
    adminSets: "This shows the policy. Only an admin can put one in force.",
    cap: "Cost cap in USD (optional)",
  },
};
