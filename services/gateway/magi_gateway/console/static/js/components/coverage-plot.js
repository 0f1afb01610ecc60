// Error against coverage: how often a council is wrong, as it is left to decide more alone.

import { html } from "/static/vendor/preact.js";
import { ceiling } from "../model/spend.js";
import { count, decimal, percent, words } from "../i18n/language.js";
import { Chart } from "./chart.js";
import { Fold } from "./fold.js";
import { Section } from "./section.js";
import { Table } from "./table.js";

/** @param {Fit["threshold"]} threshold */
export function strengthInWords({ agreement, confidence }) {
  const t = words.value.report;
  const agreed = agreement === 1 ? t.everySeat : t.ofTheVote(percent(agreement));
  return confidence ? t.atConfidence(agreed, decimal(confidence)) : agreed;
}

/** A rate and its 95% interval. @param {{share: Share | null}} props */
export const Rate = ({ share }) =>
  share
    ? html`${percent(share.rate, 1)}
        <small class="muted"
          >${words.value.report.interval(percent(share.low, 1), percent(share.high, 1))}</small
        >`
    : "–";

/** @param {{curves: {name: string, curve: CurvePoint[]}[]}} props */
export function CoveragePlot({ curves }) {
  const t = words.value.report;
  const points = curves.flatMap(({ name, curve }) => curve.map((point) => ({ name, ...point })));
  if (!points.length) return null;
  // The strictest thresholds cover few cases, and their wide intervals would flatten the rest.
  const heights = curves.flatMap(({ curve }) => [
    ...curve.map(({ error }) => error.rate),
    curve.at(-1)?.error.high ?? 0,
  ]);
  const top = Math.min(1, ceiling(Math.max(...heights)));
  const rows = points.map(({ name, threshold, coverage, error }) => [
    [curves.length > 1 && name, strengthInWords(threshold)].filter(Boolean).join(": "),
    percent(coverage, 1),
    html`<${Rate} share=${error} />`,
  ]);
  return html`
    <${Section} title=${t.plot}>
      <small class="muted">${t.plotLead}</small>
      ${
        curves.length > 1 &&
        html`<ul class="legend">
          ${curves.map(({ name }, index) => html`<li data-series=${index ? "other" : "council"}>${name}</li>`)}
        </ul>`
      }
      <div class="plot">
        <${Chart}
          label=${t.plot}
          top=${top}
          spell=${(/** @type {number} */ rate) => percent(rate, 1)}
          ends=${[percent(0), percent(1)]}
        >
          <text x="50%" y="100%" dy="18" text-anchor="middle">${t.coverage}</text>
          ${curves.map(({ curve }, index) => html`<${Curve} curve=${curve} top=${top} other=${index > 0} />`).toReversed()}
        <//>
      </div>
      <${Fold} title=${t.figures}>
        <${Table} title=${t.figures} headings=${[t.threshold, t.coverage, t.error]} rows=${rows} />
      <//>
    <//>
  `;
}

/** @param {{curve: CurvePoint[], top: number, other: boolean}} props */
function Curve({ curve, top, other }) {
  /** @param {number} rate */
  const y = (rate) => `${100 - 100 * Math.min(rate / top, 1)}%`;
  return html`
    <g class="curve" data-series=${other ? "other" : "council"}>
      ${curve.map((point, index) => {
        const { coverage, error, threshold } = point;
        const before = curve[index - 1] ?? point;
        const x = `${100 * coverage}%`;
        const told = words.value.shares.wrongOf(count(error.count), count(error.of));
        return html`
          <line class="range" x1=${x} x2=${x} y1=${y(error.low)} y2=${y(error.high)} />
          <line
            x1="${100 * before.coverage}%"
            y1=${y(before.error.rate)}
            x2=${x}
            y2=${y(error.rate)}
          />
          <circle cx=${x} cy=${y(error.rate)} r=${other ? 6 : 4}>
            <title>${`${strengthInWords(threshold)}: ${told}`}</title>
          </circle>
        `;
      })}
    </g>
  `;
}
