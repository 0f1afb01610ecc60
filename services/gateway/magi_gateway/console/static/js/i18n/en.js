import { access } from "./en/access.js";
import { asking } from "./en/asking.js";
import { ballots } from "./en/ballots.js";
import { deciding } from "./en/deciding.js";
import { inbox } from "./en/inbox.js";
import { oversight } from "./en/oversight.js";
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
  ...review,
};
