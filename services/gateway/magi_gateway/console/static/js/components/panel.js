// The three-way MAGI panel. It is an ornament: the page says in words all that it shows.

import { html } from "/static/vendor/preact.js";

/** @type {Record<string, {points: string, x: number, y: number}>} */
const PLATES = {
  "BALTHASAR-2": { points: "110,3 250,3 250,72 210,112 150,112 110,72", x: 180, y: 38 },
  "CASPER-3": { points: "3,116 98,116 152,170 152,221 3,221", x: 73, y: 170 },
  "MELCHIOR-1": { points: "357,116 262,116 208,170 208,221 357,221", x: 287, y: 170 },
};

// In letters. A character of Japanese is nearly as wide as two.
const PLATE_WIDTH = 10;

/** @param {string} text */
function fitted(text) {
  let width = 0;
  const fits = [...text].filter(
    (character) => (width += character > "\u2e7f" ? 1.7 : 1) <= PLATE_WIDTH,
  );
  return width > PLATE_WIDTH ? `${fits.slice(0, -1).join("")}…` : text;
}

/**
 * Draws nothing for a council other than the three.
 * @param {{plates: (SeatName & {text: string, tone?: string})[]}} props
 */
export function Panel({ plates }) {
  if (plates.length !== 3 || !plates.every(({ name }) => name in PLATES)) return null;
  return html`
    <svg class="panel" viewBox="0 0 360 224" aria-hidden="true">
      <path class="links" d="M140 102l-28 28M220 102l28 28M152 198h56" />
      <text class="hub" x="180" y="150">MAGI</text>
      ${plates.map(({ name, agent, text, tone }) => {
        const { points, x, y = 0 } = PLATES[name] ?? {};
        return html`
          <g data-agent=${agent} data-tone=${tone}>
            <polygon points=${points} />
            <text class="name" x=${x} y=${y}>${name}</text>
            <text class="word" x=${x} y=${y + 30}>${fitted(text)}</text>
          </g>
        `;
      })}
    </svg>
  `;
}
