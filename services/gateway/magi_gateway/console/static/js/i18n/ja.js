import { access } from "./ja/access.js";
import { asking } from "./ja/asking.js";
import { ballots } from "./ja/ballots.js";
import { deciding } from "./ja/deciding.js";
import { inbox } from "./ja/inbox.js";
import { oversight } from "./ja/oversight.js";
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
  ...review,
};
