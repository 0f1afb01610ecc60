import { asking } from "./ja/asking.js";
import { deciding } from "./ja/deciding.js";
import { inbox } from "./ja/inbox.js";
import { working } from "./ja/working.js";

export const ja = { ...asking, ...deciding, ...working, ...inbox };
