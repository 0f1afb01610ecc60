// The waiting list and the audit log.

interface Approvers {
  groups: string[];
  count: number;
  not_requester: boolean;
}

interface Settlement {
  how: string;
  by: string | null;
  ts: string | null;
  choice: string | null;
}

/** How far something that waits has got, as this person sees it. */
interface Standing {
  id: string;
  may_decide: boolean;
  why_not: string | null;
  needed: number;
  signatures: { by: string; answer: string; yours: boolean }[];
  settled: Settlement | null;
}

interface WaitingItem extends Pending, Standing {
  owner: string;
  question: string;
  context: unknown;
  cut: string[];
  metadata: Record<string, string>;
  attachments: string[];
  council: string | null;
  parent_case_id: string | null;
  record: Input | OwnersTodo | null;
}

interface WaitingPage {
  items: WaitingItem[];
  before: number;
  total: number;
  counts: Record<string, number>;
  unfiltered: number;
  next_cursor: string | null;
  previous_cursor: string | null;
  notice: string | null;
}

/** An item on screen. Only its standing ever changes. */
interface Card {
  key: string;
  item: WaitingItem;
  standing: Standing;
  /** The case, if it was voted on. */
  result?: Result;
  /** The record that a todo is about. */
  subject?: Item;
}

/** What each kind of card is given, and passes on to its frame. */
interface CardProps {
  standing?: Standing;
  /** Away from its case's page, what the list says of that case. */
  item?: WaitingItem;
}

interface Overruling {
  answer: string;
  by: string;
  reason: string;
  ts: string;
}

interface AuditEntry {
  seq: number;
  ts: string;
  action: string;
  by: string;
  case_id: string | null;
  about: Record<string, string>;
}
