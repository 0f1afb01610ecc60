// A council's versions and precedents, and who has decided its cases.

interface CouncilVersion {
  number: number;
  text: string;
  note: string | null;
  replaced: number;
  by: string;
  created: string;
}

interface CouncilHistory {
  name: string;
  /** The number of a version, or 0 for the gatekeeper's file. */
  in_force: number;
  text: string | null;
  file_text: string | null;
  file_changed: boolean;
  has_policy: boolean;
  versions: CouncilVersion[];
}

interface CouncilDraft {
  text: string;
  note: string;
  /** The version that was in force when the editing began. */
  replaces: number;
}

interface Cited {
  id: string;
  answer: string;
  similarity: number;
}

interface Precedent {
  id: string;
  source: string;
  question: string;
  context: string;
  answer: string;
  reason: string;
  by: string;
  ts: string;
  similarity: number | null;
}

interface PrecedentPage {
  precedents: Precedent[];
  total: number;
  unindexed: number;
  fault: string | null;
  next_before: number | null;
}

type Decider = "precedent" | "council" | "person" | "expiry";

interface Shares extends Record<Decider, number> {
  cost_usd: number | null;
  audited: number;
  wrong: number;
}

interface DayShares extends Shares {
  day: string;
}

interface Evidence {
  council: string;
  trust?: CouncilTrust;
  labels: number;
  sampled: number;
  /** The labels that an evaluation or a calibration would use. */
  usable: number;
  /** Those that a policy could let decide. */
  precedents: number;
  /** The votes on its labelled cases may be those of an earlier version. */
  outdated: boolean;
}
