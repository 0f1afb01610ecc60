// What one agent has said and done in a case, event by event. Pure.

const STREAMED_CHARS = 20_000;

/** @param {SeatName} named @returns {Seat} */
export const newSeat = (named) => ({
  ...named,
  round: 1,
  earlier: [],
  working: false,
  wait: null,
  promptRead: null,
  entries: [],
  reports: {},
  subagents: [],
  writes: 0,
  vote: null,
  answer: null,
  error: null,
});

/** @param {Entry} entry */
const isSpeech = ({ kind }) => kind === "thinking" || kind === "reasoning";

/** @param {unknown} value */
const asText = (value) => (typeof value === "string" ? value : JSON.stringify(value, null, 2));

/**
 * What an event changes in its seat, or null if it is of an unknown type.
 * @param {Seat} before
 * @param {SeatEvent} event
 * @returns {Partial<Seat> | null}
 */
export function afterEvent(before, event) {
  const seat = (event.round ?? 1) > before.round ? inRound(before, event.round ?? 1) : before;
  const changes = changeOf(seat, event);
  return changes && { ...seat, promptRead: null, ...changes };
}

/** A debate starts a seat afresh, and keeps what it said before. @param {Seat} seat @param {number} next @returns {Seat} */
function inRound(seat, next) {
  const { round, entries, vote } = seat;
  const earlier = [...seat.earlier, { round, entries, vote }];
  return { ...seat, round: next, earlier, entries: [], vote: null, error: null };
}

/** @param {Seat} seat @param {SeatEvent} event @returns {Partial<Seat> | null} */
function changeOf(seat, event) {
  switch (event.type) {
    case "agent_start": {
      const settled = seat.entries.findLastIndex(({ kind }) => kind === "tool");
      const entries = seat.entries.filter((entry, index) => index <= settled || !isSpeech(entry));
      return { working: true, entries, error: null };
    }
    case "reading":
      return {
        promptRead: event.tokens_read < event.tokens ? event.tokens_read / event.tokens : null,
      };
    case "agent_complete":
      return { working: false };
    case "waiting":
    case "consulting":
      return { working: false, wait: event.type === "waiting" ? event.reason : "case" };
    case "resumed":
      return { wait: null };
    case "thinking":
    case "reasoning":
      return { entries: spoken(seat.entries, event.type, event.content) };
    case "tool_use": {
      const { tool_use_id: id, subagent_id: subagent = null, tool, input } = event;
      return note(seat, { kind: "tool", id, subagent, tool, input, output: "", state: "running" });
    }
    case "tool_stream":
      return changeCall(seat, event, ({ output }) => ({
        output: `${output}${asText(event.data)}\n`.slice(-STREAMED_CHARS),
      }));
    case "tool_result": {
      const state = event.denied ? "denied" : event.is_error ? "failed" : "done";
      return changeCall(seat, event, () => ({ output: asText(event.output), state }));
    }
    case "approval_request":
      return changeCall(seat, event, () => ({ askId: event.approval_id }));
    case "input_request": {
      const { input_id: askId, linked_case_id: linkedId } = event;
      return changeCall(seat, event, () => (linkedId ? { linkedId } : { askId }));
    }
    case "verdict":
      return { working: false, vote: event.data };
    case "response":
    case "followup":
      return { working: false, answer: event.content };
    case "error":
      return { working: false, error: event.error };
    default:
      return reported(seat, event);
  }
}

/** @param {Seat} seat @param {WorkReport} event @returns {Partial<Seat> | null} */
function reported(seat, event) {
  // The server puts this in place of a report that would not fit a message.
  if (Object(event.data).too_large) return null;
  switch (event.type) {
    case "todos":
    case "progress":
    case "cost":
    case "evaluation":
      return event.subagent_id ? null : { reports: { ...seat.reports, [event.type]: event.data } };
    case "subagent_start": {
      const { subagent_id: id, task } = event.data;
      const others = seat.subagents.filter((subagent) => subagent.id !== id);
      return { subagents: [...others, { id, task, result: "", state: "running" }] };
    }
    case "subagent_end": {
      const { subagent_id: id, result, is_error } = event.data;
      const end = { result, state: is_error ? "failed" : "done" };
      return { subagents: seat.subagents.map((one) => (one.id === id ? { ...one, ...end } : one)) };
    }
    case "file":
      return { writes: seat.writes + 1 };
    case "nudge":
      return note(seat, { kind: "nudge", text: event.data.reason });
    case "summary":
      return note(seat, { kind: "summary", text: "" });
    case "note":
      return note(seat, { kind: "note", text: asText(event.data) });
    default:
      return null;
  }
}

/** @param {Seat} seat @param {Entry} entry */
const note = (seat, entry) => ({ entries: [...seat.entries, entry] });

/** A user's message may come in mid-sentence. @param {Entry[]} entries @param {Speech["kind"]} kind @param {string} text @returns {Entry[]} */
function spoken(entries, kind, text) {
  const index = entries.findLastIndex((entry) => entry.kind !== "message");
  const last = entries[index];
  if (last?.kind !== kind) return [...entries, { kind, text }];
  return entries.with(index, { kind, text: last.text + text });
}

/**
 * Some models use a call's id again at each step, so it means the latest such call.
 * @param {Seat} seat
 * @param {ToolEvent} event
 * @param {(call: ToolCall) => Partial<ToolCall>} change
 */
function changeCall({ entries }, { tool_use_id: id, subagent_id: subagent = null }, change) {
  const index = entries.findLastIndex(
    (entry) => entry.kind === "tool" && entry.id === id && entry.subagent === subagent,
  );
  const call = entries[index];
  return call?.kind === "tool"
    ? { entries: entries.with(index, { ...call, ...change(call) }) }
    : {};
}
