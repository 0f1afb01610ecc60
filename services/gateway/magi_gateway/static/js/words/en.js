export const en = {
  otherLanguage: { code: "ja", name: "日本語" },
  nav: { label: "Pages", ask: "Ask", history: "History", settings: "Settings" },
  skip: "Skip to the content",
  loading: "Loading…",
  retry: "Retry",
  cancel: "Cancel",
  dismiss: "Dismiss",
  noSuchPage: "There is no such page.",

  welcome: {
    title: "Put it to the council",
    lead: "Three minds study your question apart, then vote. You see every reason, and the dissent.",
    examples: [
      "Should we ship on Friday with one flaky test?",
      "Should we rewrite our billing service in Rust?",
      "Should our team try a four-day week?",
    ],
  },

  composer: {
    question: "Question",
    mode: "Mode",
    placeholders: {
      judge: "Ask a yes-or-no question for a vote…",
      chat: "Talk it over, with no vote…",
      followup: "Ask about the last ruling…",
    },
    needsRuling: "A follow-up needs a ruling first",
    send: "Send",
    stop: "Stop",
    context: "Context",
    contextHint: "Paste the material to judge, such as a diff or a plan, or drop a text file here.",
    chooseFile: "Choose a file",
    removeContext: "Remove",
    customised: "Custom settings",
    files: {
      tooLarge: "This file is larger than 512 KiB, the most that a request can carry.",
      notText: "This file is not UTF-8 text. Save it as UTF-8, or paste its text.",
      empty: "This file is empty.",
    },
  },

  modes: { judge: "Judge", chat: "Chat", followup: "Follow-up" },
  votes: { approve: "Approve", reject: "Reject", abstain: "Abstain" },
  rulings: { approved: "Approved", rejected: "Rejected", held: "Held" },
  statuses: {
    sending: "Sending",
    unsent: "Not sent",
    running: "In session",
    waiting: "Waiting for a person",
    completed: "Answered",
    failed: "Failed",
    cancelled: "Stopped",
  },

  seat: {
    waiting: "Waiting",
    working: "Thinking",
    noVote: "No vote",
    noAnswer: "No answer",
    analysis: "Analysis",
    reasoning: "Reasoning",
    confidence: "Confidence",
  },

  ruling: {
    cost: "Cost",
    costUnknown: "Cost unknown",
    /** @param {string} count */
    tokens: (count) => `${count} tokens`,
    followUp: "Ask a follow-up",
  },

  turn: {
    noQuestion: "(The request could not be read)",
    showAnalysis: "Show the analysis",
    edit: "Edit the question",
    link: "Link",
    copyLink: "Copy link",
    copied: "Link copied",
    export: "Export",
    delete: "Delete",
    deleteTitle: "Delete this case?",
    deleteWarning: "Its question, votes and answers are removed for good. This cannot be undone.",
  },

  conversation: {
    title: "Conversation",
    new: "New conversation",
    clear: "Clear",
    clearTitle: "Clear this conversation?",
    clearWarning:
      "The council forgets it, and its chats and follow-ups are deleted. Its rulings stay in the history.",
    alone:
      "This case's conversation was cleared, or is someone else's. A question asked here starts a new one.",
  },

  history: {
    search: "Search",
    verdict: "Ruling",
    mode: "Mode",
    split: "Votes",
    splits: { true: "Split", false: "Unanimous" },
    since: "From",
    until: "To",
    any: "All",
    reset: "Reset the filters",
    more: "Show more",
    empty: "No cases yet. What you ask will be kept here.",
    noMatch: "No case matches.",
    /** @param {number} count */
    shown: (count) => `${count} shown`,
  },

  settings: {
    lead: "Changes are saved in this browser as you type, and apply to the questions that you ask from it.",
    role: "Role",
    description: "Description",
    model: "Model",
    serverModel: "default",
    tiers: { free: "free", low: "low cost", medium: "medium cost", high: "high cost" },
    thinking: "Extended thinking",
    cannotThink: "This model has no extended thinking.",
    budget: "Thinking budget (tokens)",
    reset: "Reset",
  },

  agents: {
    states: { ready: "Ready", loading: "Loading", failed: "Failed", offline: "Offline" },
    unusable: "A persona has no usable model",
    loading: "The model is loading",
    fallback: "No model is set, so a tiny local one stands in",
    fallbackLimits: "Do not rely on its rulings. It takes no context.",
    howToSet: "To set a model, start MAGI in one of these ways:",
  },

  connection: {
    lost: "The gateway cannot be reached. Reconnecting…",
    nothingLost: "Open cases carry on from where they were.",
  },

  demo: {
    label: "Replay",
    banner: "These cases were recorded earlier. No model is running, and nothing is being decided.",
    title: "Watch a recorded case",
    all: "All recorded cases",
  },

  signIn: {
    title: "Sign in",
    lead: "This server needs an API key. It is kept in this browser until you sign out.",
    key: "API key",
    refused: "The server did not accept that key.",
    signOut: "Sign out",
  },

  problems: {
    unreachable: "The gateway cannot be reached",
    unexpected: "Something went wrong",
    invalid_request: "The request was refused",
    too_large: "The request is too large",
    conflict: "That cannot be done now",
    not_found: "Not found",
    unauthorized: "Not signed in",
    forbidden: "Not allowed",
    rate_limited: "A rate limit was reached",
    unavailable: "Unavailable",
    deadline_exceeded: "The deadline passed",
    bad_key: "The model's key was refused",
    timeout: "The model timed out",
    refusal: "The model declined",
    cut_stream: "The model's answer was cut off",
    context_too_long: "Too long for the model",
    invalid_output: "The model's answer was not valid",
    unsupported_language: "The model cannot read this language",
    model_error: "The model failed",
  },
};
