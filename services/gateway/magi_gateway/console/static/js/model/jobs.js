// Orders for jobs, and where a job stands. Pure.

export const BOUND = { max_error: 0.05, confidence: 0.95, audit_rate: 0.05 };

const OF_AN_EVALUATION = [
  "against",
  "candidate",
  "baseline",
  "min_accuracy",
  "max_false_approvals",
];
const OF_A_CALIBRATION = [...Object.keys(BOUND), "dry_run"];
const OF_LABELS = ["label_column", "seats", "stages", "where", "group", "all_labels", "ask_again"];
const OF_A_FILE = [
  "file",
  "sheet",
  "encoding",
  "context_column",
  "seats",
  "stages",
  "where",
  "group",
];

/** The keys that each kind of job would refuse. */
const FOREIGN = {
  batch: [...OF_LABELS, ...OF_AN_EVALUATION, ...OF_A_CALIBRATION],
  evaluation: OF_A_CALIBRATION,
  calibration: OF_AN_EVALUATION,
};

/** @param {Job} job */
export const hasEnded = ({ status }) => !["queued", "running", "stopping"].includes(status);

/** @param {Order} order */
export const councilOf = (order) => order.council ?? "default";

/** @param {Order} order @param {string[]} keys */
const without = (order, keys) =>
  /** @type {Order} */ (
    Object.fromEntries(Object.entries(order).filter(([key]) => !keys.includes(key)))
  );

/** The same cases again, with no second payment for those that were ruled on. @param {Job} job @param {JobKind} [kind] @returns {Order} */
export const following = (job, kind = job.kind) => ({
  ...without(job.order, ["job_id", "journal"]),
  kind,
  resumes: job.id,
});

/** What a form holds, less what does not apply. @param {Order} order @param {string | null} [file] None for people's labels. */
export const toSend = (order, file) =>
  file
    ? { ...without(order, [...FOREIGN[order.kind], "all_labels"]), file }
    : without(order, [...FOREIGN[order.kind], ...OF_A_FILE]);

/** How many labels can show a bound, if the council gets every one of them right. @param {{max_error: number, confidence: number}} bound */
export const fewestLabels = ({ max_error, confidence }) =>
  Math.ceil(Math.log(1 - confidence) / Math.log(1 - max_error));

const SIGNIFICANT = 0.05;

/** @param {Contrast} contrast */
export const outcomeOf = ({ p_better, p_worse }) =>
  p_worse < SIGNIFICANT ? "worse" : p_better < SIGNIFICANT ? "better" : "unclear";
