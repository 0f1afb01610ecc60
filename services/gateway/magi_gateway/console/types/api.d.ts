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
  analysis?: string;
  choice?: string | null;
  scores?: Record<string, { score: number; reason: string }> | null;
  score?: number | null;
}

interface Final {
  verdict: string;
  label: string;
  summary: string;
  vote_count: { approve: number; reject: number; abstain: number };
  agent_verdicts: Vote[];
  decided_by: string;
  council?: (Omit<Council, "description"> & { sha256: string }) | null;
  not_cast?: string[];
  rounds?: number;
  first_votes?: Vote[] | null;
  changed?: string[];
  by?: string | null;
  reason?: string | null;
  council_verdict?: string | null;
  not_asked?: string[];
  choice?: string | null;
  choice_count?: Record<string, number> | null;
  council_choice?: string | null;
  precedents?: Cited[];
  without_precedents?: boolean;
  scores?: Record<string, number> | null;
  score?: number | null;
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
  votes?: Vote[];
  waiting?: { reason: string; expires?: string | null } | null;
  overruling?: Overruling | null;
  proposed?: Final | null;
  final: Final | null;
  responses: Record<string, string> | null;
  response: string | null;
  notice: string | null;
  usage: Usage;
  metadata?: Record<string, string>;
}

interface AgentConfig {
  role?: string;
  role_description?: string;
  model_id?: string;
  interleaved_thinking?: boolean;
  thinking_budget_tokens?: number;
}

interface Options {
  council?: string;
  rule?: string;
  on_split?: string;
  early?: boolean;
  agent?: string | null;
  success_criteria?: string[];
  budget_usd?: number;
  max_steps?: number;
  snapshot?: string | null;
}

interface Question extends Options, Terms {
  question: string;
  mode: string;
  context?: unknown;
  metadata?: Record<string, string>;
  attachments?: string[];
  paused?: boolean;
  about?: string;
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
  weight?: number;
  veto?: boolean;
}

interface Council extends Terms {
  name: string;
  description: string;
  seats: SeatName[];
  rule: string;
  on_split: string;
  approvers?: Approvers;
  overrule?: boolean;
  /** It reviews changes to code, and takes no other question. */
  findings?: boolean;
  precedents?: { show: number; decide: boolean };
}

type Arguments = Record<string, unknown>;

/** Something that waits for a person. */
interface Pending {
  id: string;
  kind: string;
  case_id: string;
  summary: string;
  ts: string;
  agent?: string | null;
  tool?: string | null;
  input?: Arguments | null;
  linked_case_id?: string | null;
  expires?: string | null;
}

interface Reply {
  by: string;
  approved?: boolean;
  reason?: string | null;
}

interface Attachment {
  id: string;
  name?: string;
  size?: number;
}

interface CaseFile {
  path: string;
  size: number;
  version: number;
}

interface Server {
  version: string;
  keys_required: boolean;
  sign_in_url: string | null;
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
  waits_for?: string;
  case_id: string;
  mode: string;
  status: string;
  question: string;
  timestamp: string;
  verdict: string | null;
  choice?: string | null;
  council?: string | null;
  metadata?: Record<string, string>;
  overruled_to?: string | null;
  decided_by?: string | null;
  split: boolean | null;
  cost_usd: number | null;
}

type Query = Record<string, string | string[]>;

interface Page<Item> {
  items: Item[];
  next_cursor: string | null;
}

interface JSON {
  rawJSON(text: string): object;
  isRawJSON?(value: unknown): boolean;
}
