// Which ruling a mark is about. Pure.

import { optionsOf } from "./ballot.js";

/** @type {Record<string, string>} */
export const RULINGS = { approve: "approved", reject: "rejected" };

/** The ruling that stands, which is a person's if they overruled the case. @param {Final} final @param {Overruling | null} [overruling] @returns {Final} */
export function standingRuling(final, overruling) {
  if (!overruling) return final;
  const { answer, by } = overruling;
  const said = optionsOf(final).length
    ? { verdict: "chosen", choice: answer }
    : { verdict: RULINGS[answer] ?? answer };
  const before = isOwn(final) && { council_verdict: final.verdict, council_choice: final.choice };
  return { ...final, ...before, ...said, by, decided_by: "person" };
}

/** Whether the council made it alone, by its seats or by precedent. @param {Final} final */
export const isOwn = ({ decided_by }) => !["person", "expiry"].includes(decided_by);

/** @param {Final} final @param {Label} label */
export const upholds = (final, { choice, verdict }) =>
  choice ? choice === final.choice : RULINGS[verdict] === final.verdict;
