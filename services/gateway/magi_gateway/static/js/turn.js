// Pure functions from requests, results and events to what is drawn of a case.

export const COUNCIL = [
  { name: "MELCHIOR-1", agent: "MELCHIOR" },
  { name: "BALTHASAR-2", agent: "BALTHASAR" },
  { name: "CASPER-3", agent: "CASPER" },
];
const CLERK = { name: "CLERK", agent: "CLERK" };

/** @param {Turn} turn */
export const isOpen = (turn) => ["sending", "running", "waiting"].includes(turn.status);

/** Whether the gateway has the case. @param {Turn} turn */
export const isStored = (turn) => !["sending", "unsent"].includes(turn.status);

/** @param {Vote} vote @returns {SeatName} */
export const seatOf = ({ agent_name: name }) => ({ name, agent: name.replace(/-\d+$/, "") });

/**
 * A case of which only the question is known.
 * @param {Pick<Result, "case_id" | "conversation_id" | "mode" | "question">} asked
 * @param {string} timestamp
 * @returns {Turn}
 */
export function newTurn({ case_id, conversation_id, mode, question }, timestamp) {
  return {
    id: case_id,
    conversationId: conversation_id,
    mode,
    status: "running",
    question,
    timestamp,
    request: null,
    seq: 0,
    seats: (mode === "followup" ? [CLERK] : COUNCIL).map(newSeat),
    final: null,
    error: null,
    notice: null,
    usage: null,
  };
}

/** @param {Result} result */
export const fromResult = (result) => withResult(newTurn(result, result.timestamp), result);

/**
 * Apply one event. Repeated and unknown events change nothing that is drawn.
 * @param {Turn} before
 * @param {CaseEvent} event
 * @returns {Turn}
 */
export function reduce(before, event) {
  if (event.seq <= before.seq) return before;
  const turn = { ...before, seq: event.seq };
  switch (event.type) {
    case "case_opened": {
      const seats = event.seats.map((named) => find(turn, named));
      return { ...turn, request: event.request, seats };
    }
    case "final":
      return { ...turn, final: event.data };
    case "case_closed":
      return withResult(turn, event.data);
    default:
      if (!event.seat) return turn;
      return changeSeat(turn, { name: event.seat, agent: event.agent }, (seat) =>
        heard(seat, event),
      );
  }
}

/**
 * What an event changes in its seat, or null if it is of an unknown type.
 * @param {Seat} seat
 * @param {SeatEvent} event
 * @returns {Partial<Seat> | null}
 */
function heard(seat, event) {
  switch (event.type) {
    case "agent_start":
      return { working: true, text: "", reasoning: "", tools: [], error: null };
    case "agent_complete":
      return { working: false };
    case "thinking":
      return { text: seat.text + event.content };
    case "reasoning":
      return { reasoning: seat.reasoning + event.content };
    case "tool_use": {
      const { tool_use_id: id, tool, input } = event;
      return { tools: [...seat.tools, { id, tool, input: asText(input), output: "" }] };
    }
    case "tool_stream":
      return changeOutput(seat, event.tool_use_id, (output) => output + asText(event.data));
    case "tool_result":
      return changeOutput(seat, event.tool_use_id, () => asText(event.output));
    case "verdict":
      return { working: false, vote: event.data };
    case "response":
    case "followup":
      return { working: false, answer: event.content };
    case "error":
      return { working: false, error: event.error };
    default:
      return null;
  }
}

/** @param {Turn} before @param {Result} result @returns {Turn} */
function withResult(before, result) {
  const { status, timestamp, final, error, notice, usage } = result;
  /** @type {Turn} */
  let turn = { ...before, status, timestamp, final, error, notice, usage };
  for (const vote of final?.agent_verdicts ?? [result.melchior, result.balthasar, result.casper]) {
    if (vote) turn = changeSeat(turn, seatOf(vote), () => ({ vote }));
  }
  const seats = turn.seats.map((seat) => {
    const answer = result.responses?.[seat.agent.toLowerCase()] ?? result.response;
    return { ...seat, answer };
  });
  return { ...turn, seats };
}

/** @param {SeatName} named @returns {Seat} */
const newSeat = ({ name, agent }) => ({
  name,
  agent,
  working: false,
  text: "",
  reasoning: "",
  tools: [],
  vote: null,
  answer: null,
  error: null,
});

/** @param {Turn} turn @param {SeatName} named */
const find = (turn, named) => turn.seats.find(({ name }) => name === named.name) ?? newSeat(named);

/**
 * A seat that was not expected is added when it first speaks.
 * @param {Turn} turn
 * @param {SeatName} named
 * @param {(seat: Seat) => Partial<Seat> | null} change
 */
function changeSeat(turn, named, change) {
  const seat = find(turn, named);
  const changes = change(seat);
  if (!changes) return turn;
  const seats = turn.seats.includes(seat) ? turn.seats : [...turn.seats, seat];
  return { ...turn, seats: seats.with(seats.indexOf(seat), { ...seat, ...changes }) };
}

/** @param {Seat} seat @param {string} id @param {(output: string) => string} change */
const changeOutput = (seat, id, change) => ({
  tools: seat.tools.map((call) =>
    call.id === id ? { ...call, output: change(call.output) } : call,
  ),
});

/** @param {unknown} value */
const asText = (value) => (typeof value === "string" ? value : JSON.stringify(value, null, 2));
