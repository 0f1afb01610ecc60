// Tasks, tools, handoffs and voice.

export const working = {
  task: {
    agent: "Agent",
    budget: "Budget (USD)",
    maxSteps: "Most steps",
    snapshot: "Start from",
    snapshotHint: "case id, or id@step",
    criteria: "Success criteria, one a line",
    activity: "Activity",
    progress: "Todos done",
    steps: "Steps",
    pause: "Pause",
    resume: "Resume",
    branch: "New task from here",
    message: "Message to the task",
    messageHint: "Tell it something before its next step…",
    sendMessage: "Send the message",
    plan: "Plan",
    states: {
      pending: "To do",
      in_progress: "In progress",
      completed: "Done",
      met: "Met",
      unmet: "Not met",
      unchecked: "Not checked yet",
    },
    evaluation: "Evaluation",
    nextSteps: "Next steps",
    blockers: "Blockers",
    subagents: "Sub-agents",
    files: "Files",
    addFiles: "Add files",
    findFile: "Find a file",
    noFiles: "No files.",
    /** @param {string} count */
    moreFiles: (count) => `${count} more. Search to find them.`,
    /** @param {string} path */
    versionOf: (path) => `Version of ${path}`,
  },

  tool: {
    states: {
      running: "Running",
      waiting: "Waiting",
      done: "Done",
      failed: "Failed",
      denied: "Denied",
      cancelled: "Stopped",
    },
    noArguments: "No arguments",
    linked: "Open the case that it consulted",
    /** @param {string} by */
    approvedBy: (by) => `Approved by ${by}`,
    /** @param {string} by */
    deniedBy: (by) => `Denied by ${by}`,
    /** @param {string} by */
    answeredBy: (by) => `Answered by ${by}`,
  },

  handoffs: {
    title: "Handoffs",
    none: "Nothing has been handed on yet.",
    latest: "Only the latest are shown.",
    states: {
      queued: "Queued",
      working: "Working",
      blocked: "Blocked",
      done: "Completed",
      failed: "Failed",
    },
  },

  voice: {
    talk: "Push to talk",
    hint: "Hold while you speak, or press once to start and again to send",
    stopSpeaking: "Mute",
    phases: {
      opening: "Opening the microphone…",
      listening: "Listening…",
      transcribing: "Transcribing…",
      deciding: "You said",
      speaking: "Speaking",
    },
  },
};
