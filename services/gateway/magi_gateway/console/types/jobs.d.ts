// Batches, evaluations and calibrations, and what they report.

type JobKind = "batch" | "evaluation" | "calibration";

/** One from the command line may have more keys, which are passed on as they are. */
interface Order {
  kind: JobKind;
  council?: string | null;
  file?: string | null;
  sheet?: string | null;
  encoding?: string;
  question_column?: string;
  context_column?: string | null;
  label_column?: string;
  max_cost_usd?: number | null;
  resumes?: string | null;
  all_labels?: boolean;
  ask_again?: boolean;
  candidate?: string | null;
  max_error?: number;
  confidence?: number;
  audit_rate?: number;
  dry_run?: boolean;
  job_id?: string | null;
}

interface Job {
  id: string;
  kind: JobKind;
  name: string;
  owner: string;
  created: string;
  order: Order;
  status: string;
  done: number;
  total: number;
  failed: number;
  cost_usd: number;
  rows: Record<string, number>;
  faults: string[];
  notes: string[];
  error: Problem | null;
}

interface Score {
  name: string;
  accuracy: Share | null;
  false_approvals: Share | null;
  false_rejections: Share | null;
  undecided: number;
}

interface CurvePoint {
  threshold: Fit["threshold"];
  coverage: number;
  error: Share;
}

interface Measures {
  council: Score;
  cases: number;
  seats: Score[];
  unanimous: Share | null;
  when_unanimous: Share | null;
  when_split: Share | null;
  cost_usd: number | null;
  curve: CurvePoint[];
  chooses: boolean;
  confusion: { truth: string; verdict: string | null; cases: number }[];
}

interface Contrast {
  better: number;
  worse: number;
  p_better: number;
  p_worse: number;
}

interface Mistake {
  row: number | null;
  case_id: string | null;
  question: string;
  label: string;
  verdict: string | null;
  seats: { name: string; vote: string; reason: string }[];
}

interface EvaluationReport extends Measures {
  other: Measures | null;
  comparisons: { against: string; accuracy: Contrast; false_approvals: Contrast }[];
  findings: string[];
  failures: string[];
  errors?: Mistake[];
}

interface Calibration {
  labels: number;
  fit: Fit | null;
  declined: { code: string; message: string; labels_needed: number | null } | null;
  rungs: {
    threshold: Fit["threshold"];
    covered: number;
    errors: number;
    bound: number | null;
    passed: boolean;
  }[];
  ladder?: string[];
}

interface JobReport {
  evaluation: EvaluationReport | null;
  calibration: Calibration | null;
  policy_set: boolean;
  policy_note: string | null;
  notes: string[];
  bad_rows: number;
  failed: number;
}
