/** @typedef {import("marked").TokenizerExtension} TokenizerExtension */

export { default as DOMPurify } from "dompurify";
export { Marked } from "marked";
export { default as cjkFriendly } from "marked-cjk-friendly";
