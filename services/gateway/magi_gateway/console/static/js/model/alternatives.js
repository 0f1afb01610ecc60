// Whether a question asks "which?", to which a vote of yes or no would be no answer. Pure.

const LONGEST_SENTENCE = 400;

const OR = /,?\s+(?:or|vs\.?|versus)\s+/i;
const YES_OR_NO = /\bor (?:not|no|more|less|fewer|later|earlier|newer|older|so)\b|かどうか|か否か/i;
const WHICH =
  /^(?:which|what(?! if| about)|who|(?:when|where) (?:should|shall|do|does|is)|how (?!about))\b/i;
const ASKING = /^(?:should|shall|do|does|would|will|can|is|are)\s+(?:we|i|you|they|it|this)\s+/i;

const WHICH_IN_JAPANESE =
  /の?(?:うち|中で|なかで)?、?(?:どちら|どっち|どれ(?!だけ|ほど|[くぐ]らい)|いずれ)/;
const OR_IN_JAPANESE = /か?、?(?:それとも|または|あるいは|もしくは)、?/;

/**
 * The alternatives that a question seems to name, for the user to correct. The list is empty if it
 * asks "which?" and names none, and there is no list if yes or no would answer it.
 * @param {string} question
 * @returns {string[] | null}
 */
export function alternativesIn(question) {
  const sentences = question.slice(-LONGEST_SENTENCE).split(/(?<=[.?!])(?<!vs\.)\s+|(?<=[。？\n])/);
  const asked = sentences.findLast((one) => /[?？]\s*$/.test(one)) ?? sentences.at(-1) ?? "";
  const sentence = asked.trim().replace(/[?？.。]$/, "");
  if (YES_OR_NO.test(sentence)) return null;
  const list = sentence.split(/:\s|：/).at(-1) ?? "";
  const found = OR.test(list) ? inEnglish(list) : inJapanese(list);
  const names = [...new Set(found.map((name) => name.trim()).filter(Boolean))];
  if (names.length > 1) return names;
  return WHICH.test(sentence) || WHICH_IN_JAPANESE.test(sentence) ? [] : null;
}

/** @param {string} list */
function inEnglish(list) {
  const [first = "", ...others] = list.split(OR).flatMap((part) => part.split(/,\s/));
  if (WHICH.test(first) && others.length > 1) return others;
  // In "Should we use Postgres or MySQL", the first name is as short as the next.
  const single = !others[0]?.trim().includes(" ");
  return [single ? (first.split(" ").at(-1) ?? "") : first.replace(ASKING, ""), ...others];
}

/** @param {string} list */
function inJapanese(list) {
  const [named = "", rest] = list.split(WHICH_IN_JAPANESE);
  // After a hiragana, と and か are as often part of a word.
  if (rest !== undefined) return named.replace(/^.*?は、?/, "").split(/、|(?<![ぁ-ん])[とか]/);
  if (OR_IN_JAPANESE.test(list)) return list.replace(/か$/, "").split(OR_IN_JAPANESE);
  return list.endsWith("か") ? list.slice(0, -1).split(/か、|(?<![ぁ-ん一-龠])か(?![ぁ-ん])/) : [];
}
