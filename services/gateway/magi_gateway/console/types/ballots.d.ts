// The kinds of ballot.

interface BallotOption {
  name: string;
  description: string;
}

interface Criterion extends BallotOption {
  scale: [worst: number, best: number];
  weight: number;
}

/** The keys of a request or a council that choose the kind. With none, it is yes or no. */
interface Terms {
  options?: BallotOption[];
  ordered?: boolean;
  rubric?: Criterion[];
  pass_mark?: number;
}

/** What the user has typed for each kind. */
interface BallotDraft {
  /** Null while its box is closed. */
  kind: string | null;
  options: string;
  rubric: Criterion[];
  pass_mark: number;
}
