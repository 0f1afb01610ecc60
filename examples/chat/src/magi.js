// Where MAGI is, and how to reach it: ?magi=http://host:port and ?transport=websocket.

import { DefaultChatTransport, generateId, WebSocketChatTransport } from "ai";

const query = new URLSearchParams(location.search);
const gateway = query.get("magi") ?? "http://127.0.0.1:8000";
const api = `${gateway}/api/chat`;

export function load() {
  return JSON.parse(sessionStorage.getItem("chat")) ?? { id: generateId(), messages: [] };
}

/** Less its files, which would soon fill the storage. MAGI reads only the newest message's. */
export function save(chat) {
  const lean = (key, value) => (key === "url" && value?.startsWith?.("data:") ? "data:," : value);
  sessionStorage.setItem("chat", JSON.stringify(chat, lean));
}

/** So that a resume also gets an answer that was finished while the page was away. */
function headers() {
  const { case_id, status } = load().messages.at(-1)?.metadata?.magi ?? {};
  return ["running", "waiting"].includes(status) ? { "Magi-Case-Id": case_id } : {};
}

export const transport =
  query.get("transport") === "websocket"
    ? new WebSocketChatTransport({ url: `${api}/ws`, headers })
    : new DefaultChatTransport({ api, headers });

/** Hanging up cancels nothing, since a reload looks the same. This does. */
export function cancel(chatId) {
  return fetch(`${api}/${chatId}/stream`, { method: "DELETE" });
}

/** Tells how a case ends. Gives a function that stops listening. */
export function onClosed(caseId, tell) {
  const events = new EventSource(`${gateway}/api/v1/cases/${caseId}/events?brief=true`);
  events.onmessage = (message) => {
    const { type, data } = JSON.parse(message.data);
    if (type !== "case_closed") return;
    events.close();
    tell(data.status);
  };
  return () => events.close();
}
