// Charts are measured in percent, so their lettering keeps its size at any width.

import { html } from "/static/vendor/preact.js";
import { day } from "../i18n/language.js";

/** @typedef {{label: string, top: number, spell: (value: number) => string}} Axis */

/** The grid and the axes, with `ends` under the left and the right. @param {Axis & {ends: [string, string], children: Children}} props */
export const Chart = ({ label, top, spell, ends: [left, right], children }) => html`
  <svg class="chart" role="img" aria-label=${label}>
    ${[0, 50, 100].map(
      (y) => html`
        <line x2="100%" y1="${y}%" y2="${y}%" />
        <text x="-8" y="${y}%" dy="4" text-anchor="end">${spell(top * (1 - y / 100))}</text>
      `,
    )}
    ${children}
    <text y="100%" dy="18">${left}</text>
    <text x="100%" y="100%" dy="18" text-anchor="end">${right}</text>
  </svg>
`;

/** A day's bars are stacked, and one of 0 is a sliver, unlike a day with none. @param {Axis & {days: string[], barsOn: (date: string) => {value: number, told: string, series?: string}[]}} props */
export function DayChart({ days, barsOn, ...axis }) {
  const width = 100 / days.length;
  const bars = days.flatMap((date, index) => {
    let y = 100;
    return barsOn(date).map(({ value, told, series }) => {
      const height = Math.max((100 * value) / axis.top, 1);
      y -= height;
      return html`
        <rect
          data-series=${series}
          x="${(index + 0.12) * width}%"
          width="${0.76 * width}%"
          y="${y}%"
          height="${height}%"
          rx="2"
        >
          <title>${`${day(date)}: ${told}`}</title>
        </rect>
      `;
    });
  });
  return html`<${Chart} ...${axis} ends=${[day(days[0] ?? ""), day(days.at(-1) ?? "")]}
    >${bars}<//
  >`;
}
