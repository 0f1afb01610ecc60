const LONG_NUMBER = /\d{16}/;

/**
 * JSON.parse, but a number too long for a float keeps its digits when it is written out again.
 * A person who approves a call must see its very arguments.
 * @param {string} text
 */
export const parse = (text) => JSON.parse(text, LONG_NUMBER.test(text) ? keepDigits : undefined);

/** @param {string} _ @param {unknown} value @param {{source: string}} [context] */
function keepDigits(_, value, context) {
  const rounded = Number.isInteger(value) && !Number.isSafeInteger(value);
  return rounded && context ? JSON.rawJSON(context.source) : value;
}
