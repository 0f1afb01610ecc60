import { asking } from "./ja/asking.js";
import { deciding } from "./ja/deciding.js";
import { office } from "./ja/office.js";
import { working } from "./ja/working.js";

export const ja = { ...asking, ...deciding, ...working, ...office };
