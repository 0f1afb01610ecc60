// Runs one version of the real client for the tests: a JSON command a line in, an answer a line out.

import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import WebSocket from "ws";
import { SocketTransport } from "../../../examples/chat/src/socket-transport.js";

const ai = await import(`ai-${process.argv[2]}`);
const Socket = process.argv[2] === "v6" ? SocketTransport : ai.WebSocketChatTransport;
const MOST_REQUESTS = 12;

/** What `useChat` holds, less React, and notes of what went over the wire. */
class Chat extends ai.AbstractChat {
  notes = { requests: 0, sockets: 0, ran: [], chunks: [] };

  constructor({ id, url, over, body, headers, messages = [], outputs = {} }) {
    const state = {
      status: "ready",
      messages,
      pushMessage: (message) => state.messages.push(structuredClone(message)),
      popMessage: () => state.messages.pop(),
      replaceMessage: (index, message) => (state.messages[index] = structuredClone(message)),
      snapshot: (thing) => structuredClone(thing),
    };
    super({
      id,
      state,
      transport: {
        resumeStreamIsReplay: true,
        sendMessages: (request) => this.noted(() => this.wire.sendMessages(request)),
        reconnectToStream: (request) => this.noted(() => this.wire.reconnectToStream(request)),
      },
      sendAutomaticallyWhen: (chat) =>
        ai.lastAssistantMessageIsCompleteWithApprovalResponses(chat) ||
        ai.lastAssistantMessageIsCompleteWithToolCalls(chat),
      onToolCall: ({ toolCall: { toolName: tool, toolCallId } }) => {
        this.notes.ran.push(tool);
        if (tool in outputs) this.addToolOutput({ tool, toolCallId, output: outputs[tool] });
      },
    });
    const { notes } = this;
    const webSocket = class extends WebSocket {
      counted = ++notes.sockets;
    };
    this.wire =
      over === "sse"
        ? new ai.DefaultChatTransport({ api: `${url}/api/chat`, body, headers })
        : new Socket({ url: `${url.replace("http", "ws")}/api/chat/ws`, body, headers, webSocket });
  }

  async noted(request) {
    if (++this.notes.requests > MOST_REQUESTS) throw new Error("The client is looping");
    const transform = (chunk, out) => (
      this.notes.chunks.push(structuredClone(chunk)),
      out.enqueue(chunk)
    );
    return (await request())?.pipeThrough(new TransformStream({ transform })) ?? null;
  }

  /** Until the SDK has nothing left to send by itself. */
  async settle() {
    const busy = () => this.status === "submitted" || this.status === "streaming";
    for (let calm = 0; calm < 3; calm = busy() ? 0 : calm + 1) await sleep(2);
  }

  /** Until a chunk with this text has newly come, and is in the messages. */
  async hear(text) {
    const from = this.notes.chunks.length;
    const has = (things) => JSON.stringify(things).includes(text);
    while (!(has(this.notes.chunks.slice(from)) && has(this.messages))) await sleep(5);
  }

  async report() {
    const { messages, status, error, notes } = this;
    const checked = messages.length ? await ai.safeValidateUIMessages({ messages }) : {};
    return { ...notes, messages, status, error: error?.message, invalid: checked.error?.message };
  }
}

const chats = new Map();

async function obey({ chat: name, call, argument, until }) {
  if (call === "open") chats.set(name, new Chat(argument));
  const chat = chats.get(name);
  if (call === "close") return chat.wire.close?.() ?? {};
  if (call === "setMessages") chat.messages = argument;
  const called = chat[call]?.(argument ?? undefined);
  await (until ? chat.hear(until) : Promise.resolve(called).then(() => chat.settle()));
  return chat.report();
}

for await (const line of createInterface({ input: process.stdin })) {
  const command = JSON.parse(line);
  obey(command)
    .catch((fault) => ({ fault: fault.stack }))
    .then((answer) => console.log(JSON.stringify({ ref: command.ref, ...answer })));
}
process.exit();
