import { useChat } from "@ai-sdk/react";
import {
  lastAssistantMessageIsCompleteWithApprovalResponses as approvalsAreIn,
  lastAssistantMessageIsCompleteWithToolCalls as outputsAreIn,
} from "ai";
import { useEffect } from "react";
import { cancel, load, save, transport } from "./magi.js";
import { Message } from "./message.jsx";

const LISTENERS = {
  concierge: { agent: "concierge" },
  council: { mode: "judge" },
  "three personas": { mode: "chat" },
};

const saved = load();

export function App() {
  const chat = useChat({
    ...saved,
    transport,
    resume: true,
    sendAutomaticallyWhen: (chat) => approvalsAreIn(chat) || outputsAreIn(chat),
    // MAGI hands a call over only once it has been approved.
    onToolCall({ toolCall: { toolName: tool, toolCallId } }) {
      if (tool !== "get_location") return;
      navigator.geolocation.getCurrentPosition(
        ({ coords: { latitude, longitude } }) =>
          chat.addToolOutput({ tool, toolCallId, output: { latitude, longitude } }),
        ({ message }) =>
          chat.addToolOutput({ tool, toolCallId, state: "output-error", errorText: message }),
      );
    },
  });
  const { id, messages, status, error } = chat;
  const busy = status === "submitted" || status === "streaming";
  useEffect(() => save({ id, messages }), [id, messages]);

  const chosen = (form) => ({ body: LISTENERS[form.listener.value] });

  function send(event) {
    event.preventDefault();
    const form = event.currentTarget;
    chat.sendMessage({ text: form.text.value, files: form.files.files }, chosen(form)).then(() => {
      form.files.value = "";
    });
    form.text.value = "";
  }

  return (
    <main>
      <h1>MAGI chat</h1>
      {messages.map((message) => (
        <Message
          key={message.id}
          message={message}
          answer={message === messages.at(-1) && chat.addToolApprovalResponse}
        />
      ))}
      {error && <p role="alert">{error.message}</p>}
      <form onSubmit={send}>
        <input name="text" aria-label="Message" placeholder="Pay Hana 12 dollars" required />
        <select name="listener" aria-label="Who answers">
          {Object.keys(LISTENERS).map((name) => (
            <option key={name}>{name}</option>
          ))}
        </select>
        <input name="files" type="file" aria-label="Files" multiple />
        <button disabled={busy}>Send</button>
        <button type="button" disabled={!busy} onClick={() => chat.stop().then(() => cancel(id))}>
          Stop
        </button>
        <button
          type="button"
          disabled={busy || !messages.length}
          onClick={(event) => chat.regenerate(chosen(event.currentTarget.form))}
        >
          Regenerate
        </button>
      </form>
    </main>
  );
}
