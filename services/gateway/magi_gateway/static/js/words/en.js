import { asking } from "./en/asking.js";
import { deciding } from "./en/deciding.js";
import { office } from "./en/office.js";
import { working } from "./en/working.js";

export const en = { ...asking, ...deciding, ...working, ...office };
