// Who has decided a council's cases, day by day, at what cost, and how often wrongly.

import { html, useState } from "/static/vendor/preact.js";
import { getShares } from "../api/councils.js";
import { added, auditedError, casesIn, costOfACase, DECIDERS } from "../model/shares.js";
import { ceiling, lastDays } from "../model/spend.js";
import { may } from "../state/me.js";
import { count, day, dollars, percent, words } from "../i18n/language.js";
import { DayChart } from "./chart.js";
import { Switch } from "./fields.js";
import { Fold } from "./fold.js";
import { useLoaded } from "./hooks.js";
import { Failure, Loading } from "./messages.js";
import { Section } from "./section.js";
import { Table } from "./table.js";

const POLL_MS = 15_000;
const PERIODS = ["7", "30", "90"];

/** @param {{council: string}} props */
export function Shares({ council }) {
  const { shares: t, spend } = words.value;
  const [period, setPeriod] = useState("30");
  const { value, problem, reload } = useLoaded(() => getShares(council, period), [period], POLL_MS);
  const periods = PERIODS.map((days) => ({ value: days, text: spend.days(days) }));
  const picker = html`<${Switch}
    label=${spend.period}
    options=${periods}
    value=${period}
    onValue=${setPeriod}
  />`;
  return html`
    <${Section} title=${t.title} aside=${picker}>
      ${problem ? html`<${Failure} problem=${problem} onRetry=${reload} />` : !value && html`<${Loading} />`}
      ${value && (value.length ? html`<${Charts} found=${value} period=${period} />` : html`<p class="muted">${t.none}</p>`)}
      <small class="muted">${may("read-all") ? t.ofEveryone : t.ofYours}</small>
    <//>
  `;
}

/** @param {Shares} shares @param {Decider} who */
const shareOf = (shares, who) => percent(shares[who] / (casesIn(shares) || 1), 1);

/** @param {Shares} shares */
function price(shares) {
  const cost = costOfACase(shares);
  return cost === null ? words.value.records.unknown : dollars(cost);
}

/** @param {Shares} shares */
const errors = ({ wrong, audited }) =>
  audited ? words.value.shares.wrongOf(count(wrong), count(audited)) : words.value.shares.noAudits;

/** @param {{found: DayShares[], period: string}} props */
function Charts({ found, period }) {
  const { shares: t, spend } = words.value;
  const days = lastDays(Number(period), Date.now());
  const total = added(found);
  const deciders = DECIDERS.filter((who) => who !== "expiry" || total.expiry);
  /** @param {string} date */
  const stack = (date) =>
    found
      .filter((shares) => shares.day === date)
      .flatMap((shares) =>
        deciders
          .filter((who) => shares[who])
          .map((who) => ({
            series: who,
            value: shares[who] / casesIn(shares),
            told: `${t.deciders[who]} ${shareOf(shares, who)} (${count(shares[who])})`,
          })),
      );
  const rows = found
    .toReversed()
    .map((shares) => [
      day(shares.day),
      ...deciders.map((who) => count(shares[who])),
      price(shares),
      errors(shares),
    ]);
  return html`
    <ul class="legend">
      ${deciders.map((who) => html`<li data-series=${who}>${t.deciders[who]} <b>${shareOf(total, who)}</b> <span class="muted">${`(${count(total[who])})`}</span></li>`)}
    </ul>
    <${DayChart} label=${t.chart} top=${1} spell=${percent} days=${days} barsOn=${stack} />
    <dl class="measures">
      <${Trend}
        name=${t.cost}
        of=${costOfACase}
        tell=${price}
        spell=${dollars}
        found=${found}
        days=${days}
      />
      <${Trend}
        name=${t.error}
        of=${auditedError}
        tell=${errors}
        spell=${(/** @type {number} */ rate) => percent(rate, 1)}
        found=${found}
        days=${days}
      />
    </dl>
    <${Fold} title=${t.table}>
      <${Table}
        title=${t.table}
        headings=${[spend.groups.day, ...deciders.map((who) => t.deciders[who]), t.cost, t.error]}
        rows=${rows}
      />
    <//>
  `;
}

/** @param {{name: string, of: (shares: Shares) => number | null, tell: (shares: Shares) => string, spell: (value: number) => string, found: DayShares[], days: string[]}} props */
function Trend({ name, of, tell, spell, found, days }) {
  const known = found.filter((shares) => of(shares) !== null);
  const top = ceiling(Math.max(0, ...known.map((shares) => of(shares) ?? 0)));
  /** @param {string} date */
  const bars = (date) =>
    known
      .filter((shares) => shares.day === date)
      .map((shares) => ({ value: of(shares), told: tell(shares) }));
  return html`
    <div>
      <dt>${name}</dt>
      <dd>
        <strong>${tell(added(found))}</strong>
        ${known.length > 0 && html`<${DayChart} label=${name} top=${top} spell=${spell} days=${days} barsOn=${bars} />`}
      </dd>
    </div>
  `;
}
