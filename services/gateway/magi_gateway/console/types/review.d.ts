// A code review, and the change that it is of.

interface Final {
  findings?: Finding[];
  review?: Review | null;
}

interface Finding {
  id: string;
  path: string;
  line: number;
  end_line: number;
  quote: string;
  severity: string;
  title: string;
  detail: string;
  suggestion: string | null;
  old_line: number | null;
  seats: string[];
  confirmed_by: string | null;
  state: string;
  note: string | null;
}

interface LeftOut {
  reason: string;
  count: number;
  paths: string[];
}

interface Review {
  base: string;
  head: string;
  /** The id of an attachment, which holds a `Change`. */
  change: string;
  previous: string | null;
  files_read: number;
  left_out: LeftOut[];
  unconfirmed: Finding[];
  fixed: Finding[];
  dismissed: Finding[];
  omitted: number;
}

interface Hunk {
  heading?: string;
  old_start: number;
  new_start: number;
  lines: string[];
}

interface FileChange {
  path: string;
  old_path?: string | null;
  note?: string;
  hunks?: Hunk[];
}

interface Change {
  files?: FileChange[];
}

/** A line of a diff. The side that lacks it has no number. */
interface DiffLine {
  sign: string;
  old: number | null;
  new: number | null;
  text: string;
  /** It is set on the first line of a hunk. */
  heading?: string;
  faulted: boolean;
  /** Those that end on this line. */
  findings: Finding[];
}

interface ReviewedFile extends FileChange {
  findings: Finding[];
}
