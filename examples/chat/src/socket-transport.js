// A WebSocket transport for `ai` v6, which has none. In v7, use its own WebSocketChatTransport.

export class SocketTransport {
  resumeStreamIsReplay = true;
  #options;
  #connecting;
  #listeners = new Map();
  #requests = 0;

  /** @param {{url: string, headers?: object, body?: object, webSocket?: typeof WebSocket}} options */
  constructor(options) {
    this.#options = options;
  }

  sendMessages({ trigger, messageId, messages, ...request }) {
    return this.#request({ type: "send", trigger, messageId, messages }, request);
  }

  reconnectToStream(request) {
    return this.#request({ type: "resume" }, request);
  }

  close() {
    this.#connecting?.then((socket) => socket.close()).catch(() => {});
  }

  async #request(frame, { chatId, headers, body, abortSignal }) {
    const socket = await (this.#connecting ??= this.#connect());
    abortSignal?.throwIfAborted();
    const requestId = String(++this.#requests);
    const send = (fields) => socket.send(JSON.stringify({ requestId, ...fields }));
    return new Promise((resolve, reject) => {
      let chunks;
      const abort = () => this.#listeners.delete(requestId) && send({ type: "abort" });
      const stream = new ReadableStream({ start: (c) => void (chunks = c), cancel: abort });
      const fail = (error) => (reject(error), chunks.error(error));
      abortSignal?.addEventListener("abort", () => (abort(), fail(abortSignal.reason)));
      this.#listeners.set(requestId, ({ type, chunk, errorText, error }) => {
        if (type === "start") return resolve(stream);
        if (type === "chunk") return chunks.enqueue(chunk);
        this.#listeners.delete(requestId);
        if (type === "no-active") resolve(null);
        else if (type === "end") chunks.close();
        else fail(error ?? new Error(errorText));
      });
      send({
        ...frame,
        id: chatId,
        headers: Object.fromEntries([this.#options.headers, headers].flatMap(entriesOf)),
        body: { ...this.#options.body, ...body },
      });
    });
  }

  #connect() {
    const socket = new (this.#options.webSocket ?? WebSocket)(this.#options.url);
    socket.onmessage = ({ data }) => {
      const frame = JSON.parse(data);
      this.#listeners.get(frame.requestId)?.(frame);
    };
    return new Promise((resolve, reject) => {
      socket.onopen = () => resolve(socket);
      socket.onerror = () => {};
      socket.onclose = ({ code, reason }) => {
        // A TypeError that says "network" is how the SDK knows a stream that it can resume.
        const error = new TypeError(`The network connection closed (${code}) ${reason}`);
        this.#connecting = undefined;
        reject(error);
        for (const listener of [...this.#listeners.values()]) listener({ error });
      };
    });
  }
}

const entriesOf = (headers) => [...new Headers(headers)];
