// What the console makes of the API's results and events.

interface ToolCall {
  id: string;
  tool: string;
  input: string;
  output: string;
}

/** One agent's part in a case. */
interface Seat extends SeatName {
  working: boolean;
  /** What has streamed so far: the analysis behind a vote, or the start of an answer. */
  text: string;
  reasoning: string;
  tools: ToolCall[];
  vote: Vote | null;
  answer: string | null;
  error: Problem | null;
}

/** One case in a conversation. */
interface Turn {
  id: string;
  conversationId: string;
  mode: string;
  /** A case's status or, before the gateway has taken it, `sending` or `unsent`. */
  status: string;
  question: string;
  timestamp: string;
  request: Question | null;
  /** The last event that was applied, or 0 if the events have not been read. */
  seq: number;
  seats: Seat[];
  final: Final | null;
  error: Problem | null;
  notice: string | null;
  usage: Usage | null;
}

type Children = import("preact").ComponentChildren;
type On<Element extends EventTarget, Kind extends Event = Event> = Kind & {
  currentTarget: Element;
};
