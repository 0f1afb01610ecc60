// Sums over the ledger. Pure.

const DAY_MS = 86_400_000;

/** The ledger's days are in UTC. Oldest first. @param {number} length @param {number} now */
export const lastDays = (length, now) =>
  Array.from({ length }, (_, n) => new Date(now - (length - 1 - n) * DAY_MS).toJSON().slice(0, 10));

/** An unknown price is never counted as 0: `unpriced` says how many tokens have none. @param {Spent[]} rows @returns {Sum} */
export function sum(rows) {
  const total = { tokens: 0, usd: 0, unpriced: 0 };
  for (const { input_tokens, output_tokens, cost_usd } of rows) {
    total.tokens += input_tokens + output_tokens;
    if (cost_usd === null) total.unpriced += input_tokens + output_tokens;
    else total.usd += cost_usd;
  }
  return total;
}

/** @param {Spent[]} rows @param {"day" | "agent" | "model"} by */
export const sumsBy = (rows, by) =>
  new Map([...Map.groupBy(rows, (row) => row[by] ?? "")].map(([name, own]) => [name, sum(own)]));

/** The round number at the top of an axis. @param {number} most */
export function ceiling(most) {
  if (most <= 0) return 1;
  const power = 10 ** Math.floor(Math.log10(most));
  return power * ([1, 2, 4, 6, 8].find((step) => step * power >= most) ?? 10);
}
