// People's labels, and how far a council can be trusted.

type Verdict = "approve" | "reject";

/** What a person holds the answer to be. */
type Side = { verdict: Verdict; choice?: never } | { choice: string; verdict?: never };

interface Label {
  verdict: string;
  choice?: string | null;
  by: string;
  note: string | null;
  ts: string;
}

/** A proportion, with its 95% interval. */
interface Share {
  count: number;
  of: number;
  rate: number;
  low: number;
  high: number;
}

interface Fit {
  max_error: number;
  confidence: number;
  cases: number;
  covered: number;
  errors: number;
  threshold: { agreement: number; confidence: number };
  precedents?: {
    rung: { cases: number; covered: number; errors: number; false_approvals: number | null } | null;
    /** The seats have no threshold. */
    alone: boolean;
  };
}

interface CouncilTrust {
  council: string;
  state: string;
  message: string;
  policy: { created: string; by: string; audit_rate: number; fit: Fit | null } | null;
  coverage: Share | null;
  error: Share | null;
  drift: string[];
  labels: number;
  sampled_labels: number;
  usable_labels: number;
  audits_waiting: number;
}
