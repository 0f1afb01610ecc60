import { asking } from "./en/asking.js";
import { ballots } from "./en/ballots.js";
import { deciding } from "./en/deciding.js";
import { inbox } from "./en/inbox.js";
import { working } from "./en/working.js";

export const en = { ...asking, ...ballots, ...deciding, ...working, ...inbox };
