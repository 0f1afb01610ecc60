// What the console reads of the public API. Keywords are plain strings, since a newer
// server may send ones that are not known here.

interface Problem {
  code: string;
  message: string;
}

interface Vote {
  agent_name: string;
  verdict: string;
  reasoning: string;
  confidence: number | null;
  model: string | null;
  error: Problem | null;
}

interface Final {
  verdict: string;
  label: string;
  summary: string;
  vote_count: { approve: number; reject: number; abstain: number };
  agent_verdicts: Vote[];
}

interface Usage {
  input_tokens: number;
  output_tokens: number;
  cost_usd: number | null;
}

interface Result {
  case_id: string;
  conversation_id: string;
  mode: string;
  status: string;
  error: Problem | null;
  question: string;
  timestamp: string;
  melchior: Vote | null;
  balthasar: Vote | null;
  casper: Vote | null;
  final: Final | null;
  responses: Record<string, string> | null;
  response: string | null;
  notice: string | null;
  usage: Usage;
}

interface AgentConfig {
  role?: string;
  role_description?: string;
  model_id?: string;
  interleaved_thinking?: boolean;
  thinking_budget_tokens?: number;
}

interface Question {
  question: string;
  mode: string;
  context?: string | null;
  agent_configs?: Record<string, AgentConfig>;
}

interface CaseRequest extends Question {
  case_id: string;
  conversation_id: string;
}

interface SeatName {
  /** Unique within a case, such as MELCHIOR-1. */
  name: string;
  agent: string;
}

type SeatEvent = { agent: string; seat: string } & (
  | { type: "agent_start" | "agent_complete" }
  | { type: "thinking" | "reasoning" | "response" | "followup"; content: string }
  | { type: "tool_use"; tool: string; tool_use_id: string; input: unknown }
  | { type: "tool_stream"; tool_use_id: string; data: unknown }
  | { type: "tool_result"; tool_use_id: string; output: unknown }
  | { type: "verdict"; data: Vote }
  | { type: "error"; error: Problem }
);

type CaseEvent = { case_id: string; seq: number } & (
  | SeatEvent
  | { type: "case_opened"; request: Question | null; seats: SeatName[] }
  | { type: "final"; data: Final }
  | { type: "error"; seat?: undefined; error: Problem }
  | { type: "case_closed"; data: Result }
);

interface Server {
  version: string;
  keys_required: boolean;
  demo: boolean;
}

interface Agent {
  name: string;
  title: string;
  role: string;
  role_description: string;
  model: string | null;
  state: string;
  detail: string | null;
  fallback: boolean;
}

interface Model {
  id: string;
  cost_tier: string | null;
  thinking: boolean;
  agents: string[];
}

interface ListedCase {
  case_id: string;
  mode: string;
  status: string;
  question: string;
  timestamp: string;
  verdict: string | null;
  split: boolean | null;
  cost_usd: number | null;
}

interface CaseList {
  cases: ListedCase[];
  next_cursor: string | null;
}
