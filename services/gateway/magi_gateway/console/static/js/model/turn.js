// Pure functions from requests, results and events to what is drawn of a case.

import { parse } from "../api/json.js";
import { afterEvent, newSeat } from "./seat.js";

export const COUNCIL = [
  { name: "MELCHIOR-1", agent: "MELCHIOR" },
  { name: "BALTHASAR-2", agent: "BALTHASAR" },
  { name: "CASPER-3", agent: "CASPER" },
];

/** @type {Record<string, SeatName[]>} */
const USUAL_SEATS = {
  judge: COUNCIL,
  chat: COUNCIL,
  followup: [{ name: "CLERK", agent: "CLERK" }],
};

/** @param {Turn} turn */
export const isOpen = (turn) => ["sending", "running", "waiting"].includes(turn.status);

/** Whether the gateway has the case. @param {Turn} turn */
export const isStored = (turn) => !["sending", "unsent"].includes(turn.status);

/** Then no seat sat. @param {Final | null} final */
const isByPrecedent = (final) => final?.decided_by === "precedent";

/** Its `final`, unless every seat failed. That is held too, but nobody ruled anything. @param {Turn} turn */
export function rulingIn({ final }) {
  const counted = final?.verdict === "held" && final.decided_by === "council";
  return counted && final.agent_verdicts.every((vote) => vote.error) ? null : final;
}

/** @param {string} name @returns {SeatName} */
export const seatOf = (name) => ({ name, agent: name.replace(/-\d+$/, "") });

/** The calls that wait for a person's approval or answer. @param {Turn} turn */
export const unanswered = (turn) =>
  isOpen(turn) ? turn.asks.filter(({ id }) => !turn.replies[id]) : [];

/**
 * A case of which only the question is known.
 * @param {Pick<Result, "case_id" | "conversation_id" | "mode" | "question">} asked
 * @param {string} timestamp
 * @param {SeatName[]} [seats] Who is expected to sit, until the case says.
 * @returns {Turn}
 */
export function newTurn({ case_id, conversation_id, mode, question }, timestamp, seats) {
  return {
    id: case_id,
    conversationId: conversation_id,
    parentId: null,
    mode,
    status: "running",
    question,
    timestamp,
    request: null,
    seq: 0,
    seats: (seats ?? USUAL_SEATS[mode] ?? []).map(newSeat),
    asks: [],
    replies: {},
    signatures: 0,
    wait: null,
    pausing: false,
    proposed: null,
    final: null,
    error: null,
    notice: null,
    usage: null,
    metadata: {},
  };
}

/** @param {Result} result */
export function fromResult(result) {
  const seats = (result.final ?? result.proposed)?.council?.seats;
  const expected = result.mode === "judge" ? [] : undefined;
  return withResult(newTurn(result, result.timestamp, seats ?? expected), result);
}

/**
 * Apply one event. Repeated and unknown events change nothing that is drawn.
 * @param {Turn} before
 * @param {CaseEvent} event
 * @returns {Turn}
 */
export function reduce(before, event) {
  if (event.seq <= before.seq) return before;
  let turn = { ...before, ...told(before, event), seq: event.seq };
  if ("seat" in event && event.seat && "agent" in event) {
    turn = changeSeat(turn, { name: event.seat, agent: event.agent }, (seat) =>
      afterEvent(seat, event),
    );
  }
  if (!isOpen(turn) || !["waiting", "resumed"].includes(event.type)) return turn;
  const waits = turn.wait || turn.seats.some((seat) => seat.wait && seat.wait !== "case");
  return { ...turn, status: waits ? "waiting" : "running" };
}

/** What an event changes in the case as a whole. @param {Turn} turn @param {CaseEvent} event @returns {Partial<Turn>} */
function told(turn, event) {
  switch (event.type) {
    case "case_opened": {
      const { parent_case_id: parentId = null } = event;
      const asked = event.context_is_json ? withJsonContext(event.request) : event.request;
      const request = asked && event.about ? { ...asked, about: event.about } : asked;
      const seats = event.seats.map((named) => ({ ...find(turn, named), ...named }));
      const pausing = request?.paused ?? false;
      return {
        request,
        parentId,
        pausing,
        metadata: request?.metadata ?? {},
        ...(seats.length && { seats }),
      };
    }
    case "handoff": {
      const { seats } = changeSeat(turn, { name: event.seat, agent: event.to_agent }, () => ({}));
      return { mode: event.mode ?? turn.mode, seats };
    }
    case "approval_request": {
      const ask = { ...event, kind: "approval", id: event.approval_id, summary: "" };
      return { asks: [...turn.asks, ask] };
    }
    case "input_request": {
      const ask = { ...event, kind: event.source, id: event.input_id, summary: event.content };
      return ask.kind === "question" ? { asks: [...turn.asks, ask] } : {};
    }
    case "approval_response":
      return { replies: { ...turn.replies, [event.approval_id]: event } };
    case "input_response":
      return { replies: { ...turn.replies, [event.input_id]: { by: event.by } } };
    case "signature":
      return { signatures: turn.signatures + 1 };
    case "waiting":
      return event.seat ? {} : { wait: event.reason };
    case "resumed":
      return event.seat ? {} : { wait: null };
    case "steer": {
      if (event.action !== "message") return { pausing: event.action === "pause" };
      /** @type {Entry} */
      const entry = { kind: "message", text: event.content, by: event.by };
      return { seats: turn.seats.map((seat) => ({ ...seat, entries: [...seat.entries, entry] })) };
    }
    case "final":
      return { final: event.data };
    case "case_closed":
      return withResult(turn, event.data);
    default:
      return {};
  }
}

/** The event holds it as text. With a NaN in it, which no browser reads, it stays text. @param {Question | null} request */
function withJsonContext(request) {
  try {
    return request && { ...request, context: parse(String(request.context)) };
  } catch {
    return request;
  }
}

/** @param {Turn} before @param {Result} result @returns {Turn} */
function withResult(before, result) {
  const { mode, status, timestamp, final, proposed = null, error, notice, usage } = result;
  /** @type {Turn} */
  let turn = { ...before, mode, status, timestamp, final, proposed, error, notice, usage };
  turn.metadata = result.metadata ?? {};
  turn.overruling = result.overruling ?? before.overruling;
  // With stages, no event tells of the seats that were not asked, or of a later seat's weight.
  const sat = (final ?? proposed)?.council?.seats;
  if (sat) turn.seats = sat.map((named) => ({ ...find(before, named), ...named }));
  if (isByPrecedent(final)) turn.seats = [];
  for (const vote of (final ?? proposed)?.agent_verdicts ?? result.votes ?? []) {
    turn = changeSeat(turn, seatOf(vote.agent_name), () => ({ vote }));
  }
  const seats = turn.seats.map((seat) => {
    const answer = result.responses?.[seat.agent.toLowerCase()] ?? result.response;
    return { ...seat, answer };
  });
  return { ...turn, seats };
}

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
