// The inbox, its records, and the agents that work on them.

/** A record of any kind. Its other fields are listed in `model/records.js`. */
interface Item extends Record<string, unknown> {
  id: string;
  kind: string;
  owner: string;
  version: number;
  title: string;
  status: string;
  created: string;
  updated: string;
  by: string;
  case_id: string | null;
}

/** A record on which a person's word gives an agent work. */
interface Handed extends Item {
  cause: Problem | null;
  outcome: string | null;
  response: string | null;
  handed_as: string | null;
}

interface Input extends Handed {
  content: string;
  summary: string;
  intent: string | null;
  confidence: number | null;
  route_to: string | null;
  entities: Record<string, string | null>;
}

interface OwnersTodo extends Handed {
  detail: string;
  due: string | null;
  about: string | null;
  review: boolean;
  comment: string | null;
}

interface UnsentInput {
  id: string;
  content: string;
  problem?: Problem;
}

interface Intent {
  intent: string;
  route_to: string;
}

type FieldKind =
  | ("text" | "name" | "currency" | "prose" | "lines" | "number" | "date" | "id" | "ids")
  | { choices: string[] }
  | { parts: string[] };

interface RecordKind {
  prefix?: string;
  statuses: string[];
  editable?: boolean;
  fields: Record<string, FieldKind>;
  /** The fields that a list shows. */
  facts: string[];
  /** The kind that its `about` names, if that is fixed. */
  about?: string;
  /** The kinds whose records may be about one of these. */
  related?: string[];
}

/** Why a form's field cannot be saved. */
type Fault =
  | { is: "empty" | "amount" | "currency" }
  | { is: "long" | "longLine" | "lines"; has: number; most: number }
  | { is: "id"; prefix: string };

interface Handoff {
  id: string;
  case_id: string;
  from_agent: string;
  to_agent: string;
  intent: string;
  payload: string;
  status: string;
  stage: string;
  result: string | null;
  created: string;
  ended: string | null;
}

interface BoardAgent {
  name: string;
  role: string;
  status: string;
  paused: boolean;
  detail: string | null;
  queued: number;
  current: Handoff[];
}

interface Happening {
  ts: string;
  agent: string;
  type: string;
  case_id: string | null;
  text: string;
}

interface Spent extends Usage {
  day: string;
  agent: string;
  model: string | null;
}

interface Sum {
  tokens: number;
  usd: number;
  unpriced: number;
}
