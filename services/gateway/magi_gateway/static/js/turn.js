// Pure functions from requests, results and events to what is drawn of a case.

export const PERSONAS = ["MELCHIOR", "BALTHASAR", "CASPER"];
const CLERK = "CLERK";

/** @param {Turn} turn */
export const isOpen = (turn) => ["sending", "running", "waiting"].includes(turn.status);

/** Whether the gateway has the case. @param {Turn} turn */
export const isStored = (turn) => !["sending", "unsent"].includes(turn.status);

/** MELCHIOR for a vote by MELCHIOR-1. @param {Vote} vote */
export const voter = (vote) => vote.agent_name.replace(/-\d+$/, "");

/** MELCHIOR-1 for MELCHIOR. @param {string} name */
export const titleOf = (name) =>
  PERSONAS.includes(name) ? `${name}-${PERSONAS.indexOf(name) + 1}` : name;

/** The votes cast against the ruling. @param {Final} final */
export function dissent(final) {
  const against = { approved: "reject", rejected: "approve" }[final.verdict];
  return final.agent_verdicts.filter((vote) => vote.verdict === against);
}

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
    seats: (mode === "followup" ? [CLERK] : PERSONAS).map(newSeat),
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
    case "case_opened":
      return { ...turn, request: event.request };
    case "final":
      return { ...turn, final: event.data };
    case "case_closed":
      return withResult(turn, event.data);
    default:
      return event.agent ? changeSeat(turn, event.agent, (seat) => heard(seat, event)) : turn;
  }
}

/**
 * What an event changes in its agent's seat, or null if it is of an unknown type.
 * @param {Seat} seat
 * @param {AgentEvent} event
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
    if (vote) turn = changeSeat(turn, voter(vote), () => ({ vote }));
  }
  const answers = result.response ? { [CLERK]: result.response } : (result.responses ?? {});
  for (const [name, answer] of Object.entries(answers)) {
    turn = changeSeat(turn, name.toUpperCase(), () => ({ answer }));
  }
  return turn;
}

/** @param {string} name @returns {Seat} */
const newSeat = (name) => ({
  name,
  working: false,
  text: "",
  reasoning: "",
  tools: [],
  vote: null,
  answer: null,
  error: null,
});

/**
 * An agent that was not expected gets a seat when it first speaks.
 * @param {Turn} turn
 * @param {string} name
 * @param {(seat: Seat) => Partial<Seat> | null} change
 */
function changeSeat(turn, name, change) {
  const seat = turn.seats.find((seat) => seat.name === name) ?? newSeat(name);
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
