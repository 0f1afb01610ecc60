// What the agents have spent: a chart by day, and a table by agent, model or day.

import { html, useState } from "/static/vendor/preact.js";
import { getSpend } from "../api/inbox.js";
import { ceiling, lastDays, sum, sumsBy } from "../model/spend.js";
import { compact, count, day, dollars, words } from "../i18n/language.js";
import { DayChart } from "./chart.js";
import { Choice } from "./fields.js";
import { useLoaded } from "./hooks.js";
import { Failure, Loading } from "./messages.js";

const POLL_MS = 15_000;
const PERIODS = ["7", "30", "90"];

/** @param {{agent: string}} props */
export function Spend({ agent }) {
  const t = words.value.spend;
  const [period, setPeriod] = useState("30");
  const [picked, setPicked] = useState("");
  const [by, setBy] = useState(/** @type {"agent" | "model" | "day"} */ ("agent"));
  const days = lastDays(Number(period), Date.now());
  const { value, problem, reload } = useLoaded(() => getSpend(days[0] ?? ""), [period], POLL_MS);
  const rows = (value ?? []).filter((row) => !agent || row.agent === agent);
  const total = sum(rows);
  // A chart of cost would draw what has no known price as free.
  const measure = picked || (total.unpriced ? "tokens" : "usd");
  const periods = Object.fromEntries(PERIODS.map((length) => [length, t.days(length)]));
  return html`
    <div class="stack">
      <h2>${t.title}</h2>
      ${problem ? html`<${Failure} problem=${problem} onRetry=${reload} />` : !value && html`<${Loading} />`}
      ${
        value &&
        html`
          <div class="spend card">
            <div class="options">
              <${Choice}
                label=${t.period}
                options=${periods}
                value=${period}
                onValue=${setPeriod}
              />
              <${Choice}
                label=${t.measure}
                options=${t.measures}
                value=${measure}
                onValue=${setPicked}
              />
              <${Choice} label=${t.by} options=${t.groups} value=${by} onValue=${setBy} />
            </div>
            <${Chart} days=${days} sums=${sumsBy(rows, "day")} measure=${measure} />
            ${total.unpriced > 0 && html`<small class="muted">${t.unpriced(count(total.unpriced))}</small>`}
            <${Table} sums=${sumsBy(rows, by)} by=${by} total=${total} />
          </div>
        `
      }
    </div>
  `;
}

/** @param {Sum} sum */
function price({ usd, tokens, unpriced }) {
  if (!unpriced) return dollars(usd);
  return unpriced === tokens ? words.value.records.unknown : `≥ ${dollars(usd)}`;
}

/** @param {{days: string[], sums: Map<string, Sum>, measure: "usd" | "tokens"}} props */
function Chart({ days, sums, measure }) {
  const t = words.value;
  const top = ceiling(Math.max(...days.map((date) => sums.get(date)?.[measure] ?? 0)));
  /** @param {string} date */
  function barsOn(date) {
    const spent = sums.get(date);
    if (!spent?.[measure]) return [];
    return [
      { value: spent[measure], told: `${price(spent)} · ${t.ruling.tokens(count(spent.tokens))}` },
    ];
  }
  return html`<${DayChart}
    label=${t.spend.chart}
    top=${top}
    spell=${measure === "usd" ? dollars : compact}
    days=${days}
    barsOn=${barsOn}
  />`;
}

/** @param {{sums: Map<string, Sum>, by: "agent" | "model" | "day", total: Sum}} props */
function Table({ sums, by, total }) {
  const { spend: t, records } = words.value;
  const sorted = [...sums].sort(([one, a], [other, b]) =>
    by === "day" ? other.localeCompare(one) : b.usd - a.usd || b.tokens - a.tokens,
  );
  /** @param {string} name @param {Sum} spent */
  const row = (name, spent) =>
    html`<tr>
      <th scope="row">${name}</th>
      <td>${count(spent.tokens)}</td>
      <td>${price(spent)}</td>
    </tr>`;
  return html`
    <table>
      <thead>
        <tr>
          <th>${t.groups[by]}</th>
          <th>${t.measures.tokens}</th>
          <th>${t.measures.usd}</th>
        </tr>
      </thead>
      <tbody>
        ${sorted.map(([name, spent]) => row(by === "day" ? day(name) : name || records.unknown, spent))}
      </tbody>
      <tfoot>
        ${row(t.total, total)}
      </tfoot>
    </table>
  `;
}
