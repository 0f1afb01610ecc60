// What the person has put in the inbox, and how often to look at what waits for them.

import { computed, effect } from "/static/vendor/preact.js";
import { problemOf } from "../api/http.js";
import { sendInput } from "../api/inbox.js";
import { stored } from "../stored.js";
import { newId } from "./actions.js";
import { turns } from "./conversation.js";
import { succeed } from "./notices.js";
import { poll } from "./polling.js";
import { route } from "./route.js";
import { admitted, isDemo } from "./server.js";
import { refreshWaiting } from "./waiting.js";
import { words } from "../i18n/language.js";

const POLL_MS = { inView: 2000, elsewhere: 15_000 };

export const inboxDraft = stored("sessionStorage", "input", "");
/** Inputs that the gateway has not answered yet, so that a reload loses none. */
export const unsent = stored("sessionStorage", "inputs", /** @type {UnsentInput[]} */ ([]));

export function watchInbox() {
  const inView = computed(() => route.value.page === "inbox");
  const waitingOnScreen = computed(
    () => turns.value.filter(({ status }) => status === "waiting").length,
  );
  effect(() => {
    // A change in this starts the polling afresh, and so at once.
    waitingOnScreen.value;
    if (!admitted.value || isDemo.value) return;
    const pause = inView.value ? POLL_MS.inView : POLL_MS.elsewhere;
    return poll(refreshWaiting, () => pause);
  });
  for (const input of unsent.value) if (!input.problem) deliver(input);
}

export function submitInput() {
  const content = inboxDraft.value.trim();
  if (!content) return;
  inboxDraft.value = "";
  deliver({ id: newId(), content });
}

/** Under the same id it cannot be taken in twice. @param {UnsentInput} input */
export async function deliver({ id, content }) {
  unsent.value = [{ id, content }, ...without(id)];
  try {
    const { status, route_to } = await sendInput({ id, content });
    unsent.value = without(id);
    // On a phone, both Recent and what could not be sent are below the whole list.
    const t = words.value.inbox;
    succeed(status === "dispatched" ? t.sentTo(route_to ?? "") : t.takenIn);
    refreshWaiting();
  } catch (error) {
    const { code, message } = problemOf(error);
    unsent.value = [{ id, content, problem: { code, message } }, ...without(id)];
    succeed(words.value.inbox.notSent);
  }
}

/** Take an unsent input back into the box. @param {UnsentInput} input */
export function takeBack({ id, content }) {
  unsent.value = without(id);
  inboxDraft.value = [content, inboxDraft.value].filter(Boolean).join("\n");
}

/** @param {string} id */
const without = (id) => unsent.value.filter((input) => input.id !== id);
