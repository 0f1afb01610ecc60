// Where MAGI is, and how to reach it: ?magi=http://host:port and ?transport=websocket.

import { DefaultChatTransport, WebSocketChatTransport } from "ai";

const query = new URLSearchParams(location.search);
const api = `${query.get("magi") ?? "http://127.0.0.1:8000"}/api/chat`;

export const transport =
  query.get("transport") === "websocket"
    ? new WebSocketChatTransport({ url: `${api}/ws` })
    : new DefaultChatTransport({ api });

/** Hanging up cancels nothing, since a reload looks the same. This does. */
export function cancel(chatId) {
  return fetch(`${api}/${chatId}/stream`, { method: "DELETE" });
}
