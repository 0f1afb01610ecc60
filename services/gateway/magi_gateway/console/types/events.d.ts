// The events of a case, as far as the console reads them.

interface ToolEvent {
  tool: string;
  tool_use_id: string;
  subagent_id?: string | null;
}

interface Todo {
  id: string;
  content: string;
  activeForm: string;
  status: string;
}

interface Evaluation {
  criteria: { criterion: string; met: boolean; evidence: string }[];
  percentage: number;
  next_steps: string[];
  blockers: string[];
}

/** The reports of which only the latest matters. */
interface Reports {
  todos?: Todo[];
  progress?: { completed_todos: number; total_todos: number; percentage: number };
  cost?: { total_usd: number | null; steps: number; usage: Usage };
  evaluation?: Evaluation;
}

type WorkReport = { subagent_id?: string | null } & (
  | { type: keyof Reports | "file" | "summary" | "note"; data: unknown }
  | { type: "subagent_start"; data: { subagent_id: string; task: string } }
  | { type: "subagent_end"; data: { subagent_id: string; result: string; is_error: boolean } }
  | { type: "nudge"; data: { reason: string } }
);

type SeatEvent = { agent: string; seat: string; round?: number; ts: string } & (
  | { type: "agent_start" | "agent_complete" }
  | { type: "reading"; tokens_read: number; tokens: number }
  | { type: "thinking" | "reasoning" | "response" | "followup"; content: string }
  | (ToolEvent &
      (
        | { type: "tool_use"; input: Arguments }
        | { type: "tool_stream"; data: unknown }
        | { type: "tool_result"; output: unknown; is_error?: boolean; denied?: boolean }
        | { type: "approval_request"; approval_id: string; input: Arguments; expires: string }
        | {
            type: "input_request";
            input_id: string;
            source: string;
            content: string;
            linked_case_id: string | null;
          }
      ))
  | { type: "waiting" | "consulting" | "resumed"; reason: string }
  | { type: "verdict"; data: Vote }
  | { type: "error"; error: Problem }
  | WorkReport
);

type CaseEvent = { case_id: string; seq: number; ts: string } & (
  | SeatEvent
  | {
      type: "case_opened";
      request: Question | null;
      context_is_json?: boolean;
      seats: SeatName[];
      parent_case_id?: string;
      about?: string;
    }
  | { type: "handoff"; to_agent: string; seat: string; mode?: string }
  | ({ type: "approval_response"; approval_id: string } & Reply)
  | { type: "signature" }
  | { type: "input_response"; input_id: string; by: string }
  | { type: "waiting" | "resumed"; seat: null; reason: string }
  | { type: "steer"; action: string; content: string; by: string }
  | { type: "final"; data: Final }
  | { type: "case_closed"; data: Result }
);
