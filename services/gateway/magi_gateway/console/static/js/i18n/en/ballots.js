// The kinds of ballot.

export const ballots = {
  ballot: {
    name: "Ballot",
    kinds: { yes_no: "Yes or no", choice: "Choice", ordered: "Ordered choice", rubric: "Rubric" },
    leads: {
      yes_no: "Each seat approves or rejects.",
      choice: "Each seat picks one option. If none has a majority, the case is held.",
      ordered:
        "List the options along their scale. The rule Median, under Options, takes the middle vote.",
      rubric:
        "Each seat scores every criterion. The case is approved if the weighted medians reach the mark.",
    },
    placeholders: {
      yes_no: "Ask a yes-or-no question for a vote…",
      choice: "Ask which option is right…",
      ordered: "Ask where it falls on the scale…",
      rubric: "Say what is to be scored…",
    },
    /** @param {string} council @param {string} kind */
    fixed: (council, kind) => `The council ${council} has its own ballot: ${kind}.`,
    looksLikeChoice: "This seems to ask which one. A vote of yes or no would not tell you.",
    makeChoice: "Make it a choice",
    needsDefault: "This council votes yes or no. For a choice, pick another under Options.",

    options: "Choose from",
    optionsHint: "One on each line, with a description if you like:\nP1: Customers cannot pay\nP2",
    needsTwo: "Give at least two options.",
    /** @param {string} count @param {string} names */
    read: (count, names) => `Options (${count}): ${names}`,
    /** @param {string} count */
    optionCount: (count) => `${count} options`,
    /** @param {string} name @param {number} votes */
    withVotes: (name, votes) => `${name} (${votes} ${votes === 1 ? "vote" : "votes"})`,

    criterion: "Criterion",
    /** @param {number} number */
    criterionNumber: (number) => `Criterion ${number}`,
    description: "What to look for",
    worst: "Worst",
    best: "Best",
    weight: "Weight",
    add: "Add a criterion",
    passMarkField: "Pass mark (0 to 1)",
    /** @param {string} mark */
    passMark: (mark) => `pass mark ${mark}`,
    /** @param {number} worst @param {number} best @param {string} weight */
    scale: (worst, best, weight) => `from ${worst} to ${best}, weight ${weight}`,
    median: "Median",
    score: "Score",
    mark: "Pass mark",
  },
};
