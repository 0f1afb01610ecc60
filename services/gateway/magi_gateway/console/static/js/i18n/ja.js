import { access } from "./ja/access.js";
import { asking } from "./ja/asking.js";
import { ballots } from "./ja/ballots.js";
import { councils } from "./ja/councils.js";
import { deciding } from "./ja/deciding.js";
import { inbox } from "./ja/inbox.js";
import { jobs } from "./ja/jobs.js";
import { oversight } from "./ja/oversight.js";
import { reports } from "./ja/reports.js";
import { review } from "./ja/review.js";
import { working } from "./ja/working.js";

export const ja = {
  ...access,
  ...asking,
  ...ballots,
  ...deciding,
  ...working,
  ...inbox,
  ...oversight,
  ...jobs,
  ...reports,
  ...councils,
  ...review,
};
