import { access } from "./en/access.js";
import { asking } from "./en/asking.js";
import { ballots } from "./en/ballots.js";
import { councils } from "./en/councils.js";
import { deciding } from "./en/deciding.js";
import { inbox } from "./en/inbox.js";
import { jobs } from "./en/jobs.js";
import { oversight } from "./en/oversight.js";
import { reports } from "./en/reports.js";
import { review } from "./en/review.js";
import { working } from "./en/working.js";

export const en = {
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
