// What the console makes of the API's results and events.

interface ToolCall {
  kind: "tool";
  id: string;
  subagent: string | null;
  tool: string;
  input: Arguments;
  output: string;
  /** running, done, failed or denied. */
  state: string;
  /** The approval or the answer that it asked for. */
  askId?: string;
  /** The case in which it consulted others. */
  linkedId?: string;
}

interface Speech {
  kind: "thinking" | "reasoning";
  text: string;
}

interface Aside {
  kind: "message" | "nudge" | "summary" | "note";
  text: string;
  by?: string;
}

type Entry = Speech | ToolCall | Aside;

interface Subagent {
  id: string;
  task: string;
  result: string;
  state: string;
}

interface Round {
  round: number;
  entries: Entry[];
  vote: Vote | null;
}

/** One agent's part in a case. */
interface Seat extends SeatName, Round {
  earlier: Round[];
  working: boolean;
  /** What it waits for: a `waiting` event's reason, or `case`. */
  wait: string | null;
  /** From 0 to 1, while a local model reads its prompt. */
  promptRead: number | null;
  reports: Reports;
  subagents: Subagent[];
  /** How many times it has written a file. */
  writes: number;
  answer: string | null;
  error: Problem | null;
}

/** One case in a conversation. */
interface Turn {
  id: string;
  conversationId: string;
  parentId: string | null;
  mode: string;
  /** A case's status or, before the gateway has taken it, `sending` or `unsent`. */
  status: string;
  question: string;
  timestamp: string;
  request: Question | null;
  /** The last event that was applied, or 0 if the events have not been read. */
  seq: number;
  seats: Seat[];
  asks: Pending[];
  /** By the id of what was asked. */
  replies: Record<string, Reply>;
  /** How many have been given so far, on anything. */
  signatures: number;
  /** When its wait for a ruling ends by itself. */
  expires?: string | null;
  overruling?: Overruling | null;
  /** Why the case as a whole was put to a person. */
  wait: string | null;
  /** A pause has been asked for, whether or not the task has come to it yet. */
  pausing: boolean;
  proposed: Final | null;
  final: Final | null;
  error: Problem | null;
  notice: string | null;
  usage: Usage | null;
  metadata: Record<string, string>;
}

/** A file that did not get where it was going. With no reason, the page was closed or reloaded first. */
interface LostFile {
  name: string;
  why: string | null;
}

type Children = import("preact").ComponentChildren;
type On<Element extends EventTarget, Kind extends Event = Event> = Kind & {
  currentTarget: Element;
};
