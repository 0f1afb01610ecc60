// A form whose fields live in the page's address, so that Back and a link both keep them.

import { html, useLayoutEffect, useRef } from "/static/vendor/preact.js";
import { go, pageLink } from "../state/route.js";
import { words } from "../i18n/language.js";
import { Field } from "./fields.js";

const TYPING_PAUSE_MS = 150;

/** Its children are fields with names. @param {{page: string, filters: Record<string, string>, children: Children}} props */
export function FilterForm({ page, filters, children }) {
  const form = useRef(/** @type {HTMLFormElement | null} */ (null));
  const timer = useRef(0);

  // The fields are left to themselves while the user types, and follow the address otherwise.
  useLayoutEffect(() => {
    if (timer.current) return;
    for (const field of form.current?.querySelectorAll("input, select") ?? []) {
      const input = /** @type {HTMLInputElement} */ (field);
      const value = filters[input.name] ?? "";
      if (input.type === "checkbox") input.checked = value === input.value;
      else if (input.value !== value) input.value = value;
    }
  });

  function apply() {
    timer.current = 0;
    if (!form.current?.isConnected) return;
    const filled = [...new FormData(form.current)].filter(([, value]) => value);
    go(pageLink(page, Object.fromEntries(/** @type {string[][]} */ (filled))), "replaceState");
  }

  /** @param {Event} event */
  function applySoon(event) {
    event.preventDefault();
    clearTimeout(timer.current);
    timer.current = setTimeout(apply, TYPING_PAUSE_MS);
  }

  return html`
    <form class="filters" role="search" ref=${form} onInput=${applySoon} onSubmit=${applySoon}>
      ${children}
    </form>
  `;
}

/** @param {{name: string, label: string, options: Record<string, string>}} props */
export const FilterChoice = ({ name, label, options }) => html`
  <${Field} label=${label}>
    <select name=${name}>
      <option value="">${words.value.history.any}</option>
      ${Object.entries(options).map(([value, text]) => html`<option value=${value}>${text}</option>`)}
    </select>
  <//>
`;
