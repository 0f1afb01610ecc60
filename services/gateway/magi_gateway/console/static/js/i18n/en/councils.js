// A council's own page: the way to a policy, its file, and its precedents.

export const councils = {
  steps: {
    title: "The way to a policy",
    keepUp: "Keeping it up to date",
    anAdminCan: "An admin can calibrate this council here.",
    /** @param {string} fewest @param {string} labels */
    needs: (fewest, labels) =>
      `A policy rests on cases whose right answer is known. A bound of 5% takes at least ${fewest}, and this council has ${labels}.`,
    /** @param {string} count */
    picked: (count) =>
      `Marks on cases that people picked, of which it has ${count}, are no random sample and do not count.`,
    gathered: "Labels gathered",
    fromThePast: "If you have past decisions",
    fromThePastHow:
      "Upload them as a sheet, with the right answer beside each question. You will see how the council does, and can then calibrate it.",
    upload: "Upload a labelled sheet",
    asYouGo: "If you have none",
    asYouGoHow:
      "Let people rule on every case for a while. They see the council's reasons, and each of their rulings becomes a label.",
    withhold: "Put every ruling to a person",
    /** @param {string} council */
    withholdTitle: (council) => `Put every ruling of ${council} to a person?`,
    withholdWarning:
      "From now on, its cases wait in the inbox, and so does any gate that asks it. This replaces any policy that it has.",
    withholding:
      "Every new case waits in the inbox, and each ruling there adds a label. A sheet of questions brings many cases at once.",
    runSheet: "Run a sheet of questions",
    ready: "There is enough to try. If the bound takes more, the calibration says how many.",
    settled:
      "Audits go on checking the policy. Calibrate again when the council or its cases change.",
    edited:
      "The council has been edited since its policy was set. If what it sits with has changed, its rulings wait for a person until you calibrate again.",
    /** @param {string} count */
    onLabels: (count) => `Calibrate on ${count} labels`,
    /** @param {string} count */
    onPrecedents: (count) => `Calibrate on ${count} precedents`,
    onSheet: "Calibrate on a sheet",
    evaluateLabels: "Evaluate on the labels",
    exportLabels: "Export the labels",
    remove: "Remove the policy",
    stopWithholding: "Let it decide alone again",
    removeTitle: "Let the council decide every case alone?",
    removeWarning:
      "Its rulings will stand with no bound on their error. Cases that wait now go on waiting.",
  },

  editor: {
    title: "Edit",
    text: "The council, in YAML",
    valid: "It is valid.",
    keys: "What it can say",
    examples: {
      "instructions: Gold customers get 60 days.": "Text that is added to every seat's prompt.",
      "seats: [melchior, {agent: balthasar, veto: true}]":
        "Who votes. A seat may have a weight, a veto or an allowed model.",
      "rule: unanimous": "How votes are counted: majority, unanimous or median.",
      "on_split: human": "What follows a split: rule, debate or human.",
      "options: [P1, P2, P3]": "A choice, in place of yes or no.",
      "precedents: {show: 5}": "The seats see the nearest of people's past decisions.",
      "precedents: {show: 5, decide: true}":
        "Under a policy, close precedents also decide alone. Avoid it where a number or a name settles a case.",
    },
    note: "What changed, and why (optional)",
    discard: "Discard my changes",
    discardTitle: "Discard your changes?",
    discardWarning: "The editor goes back to the version that is in force.",
    put: "Put in force",
    /** @param {string} council */
    putTitle: (council) => `Put this in force for ${council}?`,
    applies: "It applies to every new case. Each version is kept.",
    voids:
      "The council has a policy, which holds only for the prompts, models and rule that it was fitted to. Under any others, every ruling waits for a person.",
    isInForce: "The new version is in force",
    tryTitle: "Try it first",
    tryLead:
      "Your version and the present one rule on the same labelled cases, and nothing is put in force.",
    tryNew: "It rules on labelled cases, and nothing is put in force.",
    changeFirst: "Change something above to try it.",
    try: "Try it",
    candidateInForce: "This candidate is in force",
    freshCases: "Calibrate it on other cases than these, since these helped you to choose it.",
    changedSince:
      "The council has been changed since this trial, and this would replace that change.",
    /** @param {string} version */
    overtaken: (version) =>
      `The council was changed while you were editing. Now in force: ${version}`,
    keepMine: "Go on with mine, to replace it",
    fileChanged:
      "The file on the server has changed since a version here took its place, and is not in force.",
    versions: "Versions",
    file: "The server's file",
    /** @param {string} number */
    version: (number) => `Version ${number}`,
    inForce: "In force",
    /** @param {string} version */
    inForceIs: (version) => `In force: ${version}`,
    show: "Its text",
    rollBack: "Roll back to this",
    /** @param {string} version */
    rollBackTitle: (version) => `${version}: put it back in force?`,
    newName: "Name of a new council",
    nameRule: "Lower-case letters, digits and hyphens, with a letter first",
    create: "Write it",
  },

  precedents: {
    /** @param {string} count */
    decided: (count) => `Precedents that decided it: ${count}`,
    /** @param {string} count */
    shown: (count) => `Precedents that the seats saw: ${count}`,
    ruled: "Decided by precedent, with no model call",
    without: "The council's precedents could not be consulted, so the seats ruled without them.",
    unseen: "This precedent has been removed, or is not yours to read.",
    changed: "Its answer has been changed since.",
    /** @param {string} share */
    alike: (share) => `${share} alike`,
    sources: { import: "Imported", audit: "Audit", ruling: "Ruling", volunteered: "Mark" },
    lead: "A person's ruling, overruling or mark is a precedent, with its reason.",
    /** @param {string} count */
    shows: (count) => `The seats see the nearest ${count}.`,
    decides: "Under a policy, close ones that agree decide alone.",
    unused: "This council does not use them, since its file has no key “precedents”.",
    cannotIndex: "New precedents cannot be indexed",
    search: "Type a case and press Enter, to find those like it",
    none: "No precedents were found.",
    remove: "Remove",
    removeTitle: "Remove this precedent?",
    removeWarning:
      "No seat will see it again. Its case keeps its label. A policy that was fitted to it may need calibrating again.",
    removed: "The precedent is removed",
  },
};
