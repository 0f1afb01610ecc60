import { html } from "/static/vendor/preact.js";
import { words } from "../i18n/language.js";
import { Failure, Loading } from "./messages.js";
import { usePlaceInList } from "./paged-place.js";

/** @template Item @typedef {ReturnType<typeof import("./hooks.js").usePages<Item, Query>>} List */

/** A list that grows a page at a time. Its children are the rows. @param {{list: List<unknown>, empty: string, children: Children}} props */
export function Paged({ list: { items, problem, busy, reload, more }, empty, children }) {
  const list = usePlaceInList(!problem && items.length > 0);
  if (problem) return html`<${Failure} problem=${problem} onRetry=${reload} />`;
  if (!items.length) return busy ? html`<${Loading} />` : html`<p class="empty">${empty}</p>`;
  return html`
    <ul ref=${list} class="rows card" aria-busy=${busy}>
      ${children}
    </ul>
    ${more && html`<button class="more" onClick=${more}>${words.value.history.more}</button>`}
  `;
}
