// The three-way MAGI panel. It is an ornament: the page says in words all that it shows.

import { html } from "/static/vendor/preact.js";
import { titleOf } from "../turn.js";

/** @type {Record<string, {points: string, x: number, y: number}>} */
const PLATES = {
  BALTHASAR: { points: "110,3 250,3 250,72 210,112 150,112 110,72", x: 180, y: 38 },
  CASPER: { points: "3,116 98,116 152,170 152,221 3,221", x: 74, y: 163 },
  MELCHIOR: { points: "357,116 262,116 208,170 208,221 357,221", x: 286, y: 163 },
};

/**
 * Draws nothing for a council other than the three.
 * @param {{plates: {name: string, text: string, tone?: string}[]}} props
 */
export function Panel({ plates }) {
  if (plates.length !== 3 || !plates.every(({ name }) => name in PLATES)) return null;
  return html`
    <svg class="panel" viewBox="0 0 360 224" aria-hidden="true">
      <path class="links" d="M140 102l-28 28M220 102l28 28M152 198h56" />
      <text class="hub" x="180" y="150">MAGI</text>
      ${plates.map(({ name, text, tone }) => {
        const { points, x, y = 0 } = PLATES[name] ?? {};
        return html`
          <g data-agent=${name} data-tone=${tone}>
            <polygon points=${points} />
            <text class="name" x=${x} y=${y}>${titleOf(name)}</text>
            <text class="word" x=${x} y=${y + 32}>${text}</text>
          </g>
        `;
      })}
    </svg>
  `;
}
