// Who has decided a council's cases. Pure.

/** @type {Decider[]} */
export const DECIDERS = ["precedent", "council", "person", "expiry"];

/** @param {Shares} shares */
export const casesIn = (shares) => DECIDERS.reduce((cases, who) => cases + shares[who], 0);

/** Null where no price is known, which is not the same as free. @param {Shares} shares */
export const costOfACase = (shares) =>
  shares.cost_usd === null || !casesIn(shares) ? null : shares.cost_usd / casesIn(shares);

/** @param {Shares} shares */
export const auditedError = ({ wrong, audited }) => (audited ? wrong / audited : null);

/** @param {Shares[]} days @returns {Shares} */
export function added(days) {
  /** @param {keyof Shares} key */
  const sum = (key) => days.reduce((total, day) => total + (day[key] ?? 0), 0);
  return {
    precedent: sum("precedent"),
    council: sum("council"),
    person: sum("person"),
    expiry: sum("expiry"),
    audited: sum("audited"),
    wrong: sum("wrong"),
    cost_usd: days.some((day) => day.cost_usd !== null) ? sum("cost_usd") : null,
  };
}
