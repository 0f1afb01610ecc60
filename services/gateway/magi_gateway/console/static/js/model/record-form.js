// Reading a record back from its form, and checking it by the server's limits. Pure.

import { KINDS, kindOf } from "./records.js";

export const MOST = { name: 200, text: 1000, prose: 20_000, lines: 50, ids: 20, amount: 1e15 };

/**
 * Each control's name and kind. A group's parts are named `group.part`.
 * @param {RecordKind} kind
 * @param {FormData} form
 */
function controlsIn({ fields }, form) {
  /** @type {[string, FieldKind][]} */
  const all = Object.entries({ title: "name", status: "text", ...fields });
  return all
    .flatMap(([name, field]) =>
      typeof field === "object" && "parts" in field
        ? field.parts.map(
            (part) => /** @type {[string, FieldKind]} */ ([`${name}.${part}`, "text"]),
          )
        : [/** @type {[string, FieldKind]} */ ([name, field])],
    )
    .filter(([name]) => form.has(name));
}

/** @param {unknown} a @param {unknown} b */
const same = (a, b) => JSON.stringify(a) === JSON.stringify(b);

/**
 * What a form holds, less the fields and the parts of a group that are as they were.
 * @param {RecordKind} kind
 * @param {FormData} form
 * @param {FormData | null} before Null for a new record.
 */
export function changesIn(kind, form, before) {
  /** @type {Record<string, any>} */
  const changes = {};
  for (const [name, field] of controlsIn(kind, form)) {
    const value = valueOf(field, form.get(name));
    if (before && same(value, valueOf(field, before.get(name)))) continue;
    const [group = name, part] = name.split(".");
    changes[group] = part ? { ...changes[group], [part]: value } : value;
  }
  return changes;
}

/**
 * What somebody else has put meanwhile where these changes would go, by the field's name.
 * @param {Record<string, any>} changes
 * @param {Record<string, any>} before
 * @param {Record<string, any>} latest
 * @returns {[string, unknown][]}
 */
export const clashes = (changes, before, latest) =>
  Object.entries(changes).flatMap(([name, value]) => {
    if (value?.constructor === Object) return clashes(value, before[name], latest[name]);
    return same(before[name], latest[name]) ? [] : [[name, latest[name]]];
  });

/** By the control's name. @param {RecordKind} kind @param {FormData} form */
export const faultsIn = (kind, form) =>
  controlsIn(kind, form).map(([name, field]) => ({
    name,
    fault: faultOf(field, valueOf(field, form.get(name)), field === "ids" ? "bugs" : kind.about),
  }));

/** @param {FieldKind} field @param {any} value @param {string} [named] The kind that an id must be of. @returns {Fault | null} */
function faultOf(field, value, named) {
  if (!value) return field === "name" ? { is: "empty" } : null;
  switch (field) {
    case "name":
    case "text":
    case "prose":
      return over("long", [...value].length, MOST[field]);
    case "lines": {
      const longest = value.reduce(
        (/** @type {number} */ most, /** @type {string} */ line) =>
          Math.max(most, [...line].length),
        0,
      );
      return over("lines", value.length, MOST.lines) ?? over("longLine", longest, MOST.text);
    }
    case "number":
      return value < 0 || value > MOST.amount ? { is: "amount" } : null;
    case "currency":
      return /^[a-z]{3}$/i.test(value) ? null : { is: "currency" };
    case "id":
    case "ids": {
      const ids = [value].flat();
      const prefix = KINDS[named ?? "features"]?.prefix ?? "";
      return ids.every((id) => isIdOf(id, named))
        ? over("lines", ids.length, MOST.ids)
        : { is: "id", prefix };
    }
    default:
      return null;
  }
}

/** @param {"long" | "longLine" | "lines"} is @param {number} has @param {number} most @returns {Fault | null} */
const over = (is, has, most) => (has > most ? { is, has, most } : null);

/** @param {string} id @param {string} [kind] */
function isIdOf(id, kind) {
  const its = kindOf(id.toUpperCase());
  return /^[a-z]+-[0-9a-f]{8}$/i.test(id) && (kind ? its === kind : its !== "inputs");
}

/** @param {FieldKind} field @param {FormDataEntryValue | null} typed @returns {unknown} */
function valueOf(field, typed) {
  const text = String(typed ?? "").trim();
  switch (field) {
    case "prose":
      return text;
    case "lines":
      return text
        .split("\n")
        .map((line) => line.trim())
        .filter(Boolean);
    case "ids":
      return text.split(/[\s,、]+/).filter(Boolean);
    case "number":
      return text ? Number(text) : null;
    default:
      return text || null;
  }
}
