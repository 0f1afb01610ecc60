// Pure rules for the cards on screen. None is ever taken away, and new ones go at the end.

/** A todo or an input comes back under its old id if its work fails. @param {WaitingItem} item */
export const keyOf = ({ id, record }) => (record ? `${id}@${record.version}` : id);

/** @param {Card} card */
export const isWaiting = ({ standing }) => !standing.settled;

/** @param {Card[]} cards @param {WaitingItem[]} listed */
export const arrivals = (cards, listed) =>
  listed.filter(
    (item) =>
      !cards.some(
        (card) => card.key === keyOf(item) || (card.item.id === item.id && isWaiting(card)),
      ),
  );

/**
 * The ids whose standing the list does not give. It hears late of an answered todo or input.
 * @param {Card[]} cards
 * @param {WaitingItem[]} listed
 */
export const inDoubt = (cards, listed) =>
  cards
    .filter(isWaiting)
    .filter(({ item }) => item.record || !listed.some(({ id }) => id === item.id))
    .map(({ item }) => item.id);

/** @param {Card[]} cards @param {Standing[]} standings The last for an id counts. */
export const withStandings = (cards, standings) =>
  cards.map((card) => {
    const standing = isWaiting(card) && standings.findLast(({ id }) => id === card.item.id);
    return standing ? { ...card, standing: updated(card.standing, standing) } : card;
  });

/** A settled one keeps all that its card was laid out for. @param {Standing | undefined} before @param {Standing} now */
export const updated = (before, now) =>
  before && now.settled ? { ...before, settled: now.settled } : now;

/** The most people who agree on one answer. @param {Standing} standing */
export const agreeing = ({ signatures }) =>
  Math.max(
    0,
    ...[...Map.groupBy(signatures, ({ answer }) => answer).values()].map((s) => s.length),
  );

/** A held ruling is neither right nor wrong, so it is audited by itself. @param {Card} card */
export const isMarkable = ({ item, standing, result }) =>
  item.kind === "audit" && standing.may_decide && (result?.final?.verdict ?? "held") !== "held";
