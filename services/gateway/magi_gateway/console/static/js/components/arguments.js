// A tool call's arguments, with nothing left out and nothing hidden.

import { html } from "/static/vendor/preact.js";
import { words } from "../i18n/language.js";

// These draw nothing, or reorder what is around them, and could disguise what a person approves.
const INVISIBLE = /((?![\n\t])[\p{Cc}\p{Cf}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}])/u;

/** @param {{input: Arguments}} props */
export function Arguments({ input }) {
  const entries = Object.entries(input);
  if (!entries.length) return html`<p class="muted">${words.value.tool.noArguments}</p>`;
  return html`
    <dl class="arguments">
      ${entries.map(([name, value]) => {
        const lines = typeof value === "string" && value.includes("\n");
        return html`
          <dt>${revealed(name)}</dt>
          <dd data-lines=${lines}>${revealed(lines ? value : JSON.stringify(value, null, 2))}</dd>
        `;
      })}
    </dl>
  `;
}

/** @param {string} character */
const codeOf = (character) =>
  `U+${character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0")}`;

/** @param {string} text */
export const revealed = (text) =>
  text.split(INVISIBLE).map((part, at) => (at % 2 ? html`<mark>${codeOf(part)}</mark>` : part));

/** The same, for where only text will do. @param {string} text */
export const spelt = (text) => text.replace(new RegExp(INVISIBLE, "gu"), codeOf);
