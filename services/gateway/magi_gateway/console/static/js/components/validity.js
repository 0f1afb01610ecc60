// A form's objections, in plain words, at the field that they concern.

import { MOST } from "../model/record-form.js";
import { count, words } from "../i18n/language.js";

/** @param {Fault} fault */
function inWords(fault) {
  const t = words.value.faults;
  if ("most" in fault) return t[fault.is](count(fault.has), count(fault.most));
  if (fault.is === "id") return t.id(`${fault.prefix}-1A2B3C4D`);
  return fault.is === "amount" ? t.amount(count(MOST.amount)) : t[fault.is];
}

/** It holds until the field is next typed in. @param {HTMLInputElement | HTMLTextAreaElement} field @param {Fault | null} fault */
export function setFault(field, fault) {
  field.setCustomValidity(fault ? inWords(fault) : "");
  if (fault) field.addEventListener("input", () => field.setCustomValidity(""), { once: true });
}

/** In place of `maxlength`, which cuts what is pasted and says nothing. @param {HTMLTextAreaElement} field @param {number} most */
export function fits(field, most) {
  const has = [...field.value.trim()].length;
  setFault(field, has > most ? { is: "long", has, most } : null);
  return field.reportValidity();
}
