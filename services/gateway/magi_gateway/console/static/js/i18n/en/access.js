// Signing in, and who is signed in.

export const access = {
  signIn: {
    title: "Sign in",
    lead: "Use your account with your organisation.",
    ended: "Your session has ended. Sign in again to go on where you were.",
    withProvider: "Continue with single sign-on",
    useKey: "Use a key instead",
    needsKey: "This server needs an API key.",
    keyKept: "The key is kept in this browser until you sign out.",
    key: "API key",
    refused: "The server did not accept that key.",
    failures: {
      stale: "That sign-in took too long, or began in another browser. Try again.",
      denied: "The sign-in was cancelled, or your provider refused it.",
      provider: "Signing in with the provider failed. The gateway's log says why.",
      no_access: "None of your groups has access to this server. Ask whoever runs it.",
      unavailable: "The server could not store your session. Try again.",
    },
  },

  account: {
    signedInAs: "Signed in as",
    signOut: "Sign out",
    name: "Name",
    owner: "Owner",
    groups: "Groups",
    may: "You may",
    until: "Until",
    scopes: {
      ask: "ask",
      "read-all": "read every case",
      approve: "decide what waits",
      admin: "administer",
    },
  },
};
