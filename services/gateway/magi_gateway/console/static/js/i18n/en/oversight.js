// The waiting list, overruling and the audit log.

export const oversight = {
  list: {
    search: "Search",
    hint: "Any words",
    kind: "Kind",
    owner: "Owner",
    mine: "Only what I may decide",
    /** @param {string} total */
    total: (total) => `${total} waiting`,
    /** @param {string} first @param {string} last @param {string} total */
    range: (first, last, total) => `${first}–${last} of ${total}`,
    incomplete: "Some are missing",
    outOfDate: "Out of date",
    noMatch: "Nothing waits that passes these filters.",
    sort: "Tidy up",
    previous: "Previous page",
    next: "Next page",
    soonest: "Expiring soonest",
    tick: "Select this audit",
    tickAll: "Select audits",
    untick: "Clear the selection",
    bulk: "The selected audits",
    /** @param {string} count */
    ticked: (count) => `${count} selected`,
    markRight: "Mark right",
    markWrong: "Mark wrong",
    /** @param {string} count @param {string} mark */
    markTitle: (count, mark) => `Mark ${count} as “${mark}”?`,
    markWarning: "The council's error is measured by these marks, so mark only what you have read.",
    /** @param {string} count @param {string} of @param {string} mark */
    marked: (count, of, mark) => `Marked ${count} of ${of} as “${mark}”.`,
    keyboard: "Keyboard",
    keys: {
      "j k": "Next card, previous card",
      "a d": "Go to its first or second answer. Enter gives it",
      r: "Write a reason",
      o: "Open its case",
      x: "Select an audit",
      b: "Go to the selection's answers",
      s: "Tidy up: sort again, and drop what is settled",
      "n p": "Next page, previous page",
      "/": "Search",
      Esc: "Leave a box for the list",
    },
  },

  overruling: {
    title: "Overrule",
    /** @param {string} ruling */
    make: (ruling) => `Overrule to ${ruling}`,
    /** @param {string} ruling */
    to: (ruling) => `Overruled: ${ruling}`,
    done: "Overruled",
    warning: "A case can be overruled once. A gate that runs again acts on the overruling.",
    stays: "The ruling below was set aside. It stays in the record.",
  },

  audit: {
    lead: "Who did what, newest first. It holds no case's text, and outlives deletion. To check that it is whole, run magi audit verify.",
    action: "Action",
    person: "Person",
    case: "Case id",
    empty: "Nothing has been done yet.",
    noMatch: "No entry passes these filters.",
    actions: {
      asked: "Asked",
      approved: "Approved",
      denied: "Denied",
      chose: "Chose",
      overruled: "Overruled",
      deleted: "Deleted",
      key_created: "Created a key",
      key_revoked: "Revoked a key",
      policy_set: "Set a policy",
      policy_removed: "Removed a policy",
      council_set: "Changed a council",
      council_rolled_back: "Rolled a council back",
      precedents_added: "Imported precedents",
      precedent_removed: "Removed a precedent",
      signed_in: "Signed in",
      sessions_revoked: "Revoked sessions",
    },
    about: {
      mode: "Mode",
      council: "Council",
      agent: "Agent",
      parent: "For case",
      signed: "Signature on",
      approval: "Call",
      to: "To",
      owner: "Owner",
      key: "Key",
      scopes: "Scopes",
      groups: "Groups",
    },
  },
};
