// Asking, the history, the settings, and what every page shares.

export const asking = {
  otherLanguage: { code: "ja", name: "日本語" },
  nav: {
    label: "Pages",
    ask: "Ask",
    inbox: "Inbox",
    agents: "Agents",
    records: "Records",
    history: "History",
    jobs: "Jobs",
    trust: "Trust",
    audit: "Audit",
    settings: "Settings",
  },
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
      chat: "Talk it over, with no vote…",
      followup: "Ask about the ruling…",
      task: "Describe a job for an agent…",
    },
    needsRuling: "A follow-up needs a ruling first",
    send: "Send",
    stop: "Stop",
    context: "Context",
    contextHint: "Paste the material to judge, such as a diff or a plan, or drop a text file here.",
    removeContext: "Remove",
    attach: "Attach",
    /** @param {number} number */
    attachment: (number) => `Attachment ${number}`,
    /** @param {string} name */
    remove: (name) => `Remove ${name}`,
    options: "Options",
    customised: "Custom settings",
    notCustomised: "Your Settings do not apply to it",
    /** @param {string} name */
    agent: (name) => `Agent: ${name}`,
    files: {
      notText: "This file is not UTF-8 text. Save it as UTF-8, or paste its text.",
      empty: "This file is empty.",
      tooLarge: "This file is over 16 MiB, which is the most that a task takes.",
      lost: "The page was reloaded before this file was sent. Add it again.",
      missed: "The task does not have this file.",
    },
  },

  limits: {
    attachments: "A question can have at most 20 attachments.",
    options: "A choice can have at most 200 options.",
    longName: "A name can have at most 80 characters. Put the rest in its description.",
    longDescription: "A description can have at most 2,000 characters.",
    abstain: "This cannot be a name, because it stands for a seat that failed.",
    twice: "This name is there twice. Letter case and width make no difference.",
    budget: "The budget must be more than 0.",
    steps: "The most steps must be a whole number from 1 to 100,000.",
    snapshot: "“Start from” takes a task's id, with @ and a step after it if you like.",
    criteria: "A task can have at most 50 success criteria.",
  },

  modes: { judge: "Judge", chat: "Chat", followup: "Follow-up", task: "Task", auto: "Inbox" },
  votes: { approve: "Approve", reject: "Reject", abstain: "Abstain" },
  rulings: { approved: "Approved", rejected: "Rejected", chosen: "Chosen", held: "Held" },
  statuses: {
    sending: "Sending",
    unsent: "Not sent",
    running: "In session",
    waiting: "Waiting for a person",
    paused: "Paused",
    completed: "Answered",
    failed: "Failed",
    cancelled: "Stopped",
  },

  seat: {
    waiting: "Waiting",
    working: "Thinking",
    reading: (/** @type {string} */ share) => `Reading the prompt: ${share}`,
    noVote: "No vote",
    noAnswer: "No answer",
    analysis: "Analysis",
    reasoning: "Reasoning",
    confidence: "Confidence",
    notCast: "Not cast: the ruling was already certain",
    notAsked: "Not asked",
    notNeeded: "Not asked: an earlier stage settled it",
    veto: "veto",
    pausing: "Pausing after this step",
    waits: {
      approval: "Waiting for approval",
      question: "Waiting for an answer",
      browser: "Waiting for a tool in the app that asked",
      case: "Consulting others",
      paused: "Paused",
    },
    asides: {
      message: "Message",
      nudge: "Nudged",
      summary: "Earlier steps were summarised",
      note: "Note",
    },
    /** @param {string} by */
    messageFrom: (by) => `Message from ${by}`,
    /** @param {string} weight */
    weight: (weight) => `weight ${weight}`,
    /** @param {number} number */
    round: (number) => `Round ${number}`,
    /** @param {string} vote */
    changed: (vote) => `Changed from ${vote}`,
    /** @param {string} count */
    earlier: (count) => `Show earlier (${count})`,
  },

  ruling: {
    cost: "Cost",
    costUnknown: "Cost unknown",
    /** @param {string} count */
    tokens: (count) => `${count} tokens`,
    /** @param {string} by @param {string} verdict */
    ruledBy: (by, verdict) => `Ruled by a person: ${by}. The council's count was: ${verdict}.`,
    /** @param {string} verdict */
    expired: (verdict) => `Expired: nobody ruled in time. The council's count was: ${verdict}.`,
    /** @param {string} name */
    council: (name) => `Council: ${name}`,
    /** @param {number} count */
    rounds: (count) => `Debated for ${count} rounds`,
    /** @param {string} seats */
    changed: (seats) => `Changed their vote: ${seats}`,
    noneChanged: "Nobody changed their vote",
    /** @param {string} seats */
    notCast: (seats) => `Not cast: ${seats}`,
    followUp: "Ask a follow-up",
  },

  turn: {
    noQuestion: "(The request could not be read)",
    edit: "Edit the question",
    discard: "Discard",
    unheard: "The task ended before this message was sent",
    /** @param {string} question */
    about: (question) => `About: ${question}`,
    parent: "Opened by another case",
    source: "Goes on from another task",
    link: "Link",
    copyLink: "Copy link",
    copied: "Link copied",
    export: "Export",
    recording: "Recording",
    delete: "Delete",
    deleteTitle: "Delete this case?",
    deleteWarning:
      "Its question, votes, answers and files are removed for good. This cannot be undone.",
  },

  conversation: {
    title: "Conversation",
    new: "New conversation",
    clear: "Clear",
    clearTitle: "Clear this conversation?",
    clearWarning:
      "The council forgets it, and its chats and follow-ups are deleted. Its rulings and tasks stay in the history.",
    alone: "This case's conversation was cleared. A question asked here starts a new one.",
    /** @param {string} owner */
    theirs: (owner) => `This was asked by ${owner}, and is in none of your conversations.`,
  },

  history: {
    search: "Search",
    verdict: "Ruling",
    mode: "Mode",
    split: "Votes",
    splits: { true: "Split", false: "Unanimous" },
    metadata: "Metadata",
    metadataHint: "key=value",
    needsPair: "To filter by metadata, write key=value.",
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
    lead: "Changes are saved in this browser as you type, and apply when you ask the default council from it, in Judge or Chat mode. Named councils, follow-ups, tasks and the inbox do not use them.",
    role: "Role",
    description: "Description",
    model: "Model",
    serverModel: "default",
    tiers: { free: "free", low: "low cost", medium: "medium cost", high: "high cost" },
    moreModels: "To offer more models, list them when you start MAGI:",
    withdrawn:
      "The server no longer offers this model, and will refuse your questions. Choose another.",
    thinking: "Extended thinking between tool calls",
    budgetHint: "A budget of 0 asks for as little thinking as the model allows.",
    /** @param {string} most */
    unfitBudget: (most) => `This is not used. The budget must be a whole number from 0 to ${most}.`,
    /** @param {string} most */
    tooLong: (most) => `This is not used, because it is over ${most} characters long.`,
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

  /** The server's own roles, descriptions and messages are English already. @type {Map<string, string>} */
  stock: new Map(),
  /** @type {Map<string, string>} */
  explanations: new Map(),
  original: "The server's message",

  problems: {
    unsent: "This question was not sent",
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
    unsure: "The model is unsure",
    unsupported_language: "The model cannot read this language",
    unsupported_attachment: "The model cannot read an attachment",
    tool_error: "A tool failed",
    max_steps: "The limit of steps was reached",
    budget_exceeded: "The budget was spent",
    stagnated: "It stopped making progress",
    criteria_unmet: "The success criteria were not met",
    microphone: "The microphone cannot be used",
    model_error: "The model failed",
  },
};
