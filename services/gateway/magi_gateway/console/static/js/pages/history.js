// Past cases. The filters live in the address, so Back and a link both keep them.

import { html } from "/static/vendor/preact.js";
import { exportCases, listCases } from "../api/cases.js";
import { CaseList } from "../components/case-list.js";
import { Export } from "../components/export.js";
import { FilterChoice, FilterForm } from "../components/filters.js";
import { usePages, useTitle } from "../components/hooks.js";
import { councils } from "../state/server.js";
import { words } from "../i18n/language.js";

// A value may have spaces and commas, so a pair ends only where the next key begins.
const BETWEEN_PAIRS = /[\s,、]+(?=[\p{L}\p{N}_./-]+\s*[=＝])/u;
const EQUALS = /\s*[=＝]\s*/;

/** @param {{filters: Record<string, string>}} props */
export function HistoryPage({ filters }) {
  const t = words.value;
  const query = toQuery(filters);
  const list = usePages(listCases, query);
  const filtered = Object.keys(filters).length > 0;
  useTitle(t.nav.history);
  return html`
    <div class="page">
      <div class="row spread">
        <h1>${t.nav.history}</h1>
        <${Export}
          name="magi-cases"
          fetchAs=${(/** @type {string} */ format) => exportCases(query, format)}
        />
      </div>
      <${Filters} filters=${filters} />
      ${pairsIn(filters.metadata).some((pair) => !pair.includes("=")) && html`<small role="status">${t.history.needsPair}</small>`}
      ${isReversed(filters) && html`<small role="status">${t.faults.days}</small>`}
      <div class="row spread found">
        <span class="muted" role="status">
          ${list.busy ? t.loading : !list.problem && t.history.shown(list.items.length)}
        </span>
        ${filtered && html`<a href="#/history">${t.history.reset}</a>`}
      </div>
      <${CaseList} list=${list} empty=${filtered ? t.history.noMatch : t.history.empty} />
    </div>
  `;
}

/** @param {string} [text] */
const pairsIn = (text = "") =>
  text
    .trim()
    .split(BETWEEN_PAIRS)
    .filter(Boolean)
    .map((pair) => pair.replace(EQUALS, "="));

/** @param {Record<string, string | undefined>} filters */
const isReversed = ({ since, until }) => Boolean(since && until && since > until);

/** The dates are whole days where the user is. @param {Record<string, string>} filters @returns {Query} */
function toQuery({ since, until, metadata: typed, ...others }) {
  const metadata = pairsIn(typed).filter((pair) => pair.includes("="));
  if (isReversed({ since, until })) return { ...others, metadata };
  const start = new Date(`${since}T00:00:00`).toJSON();
  const end = new Date(`${until}T23:59:59.999`).toJSON();
  return { ...others, metadata, ...(start && { since: start }), ...(end && { until: end }) };
}

/** @param {{filters: Record<string, string>}} props */
function Filters({ filters }) {
  const { history: t, rulings, modes, council } = words.value;
  const names = [...councils.value.map(({ name }) => name), filters.council ?? []].flat().sort();
  /** @param {string} name @param {string} label @param {Record<string, string>} options */
  const choice = (name, label, options) =>
    html`<${FilterChoice} name=${name} label=${label} options=${options} />`;

  return html`
    <${FilterForm} page="history" filters=${filters}>
      <input
        type="search"
        name="q"
        maxlength="200"
        aria-label=${t.search}
        placeholder=${t.search}
      />
      ${choice("verdict", t.verdict, rulings)}${choice("mode", t.mode, modes)}
      ${choice("split", t.split, t.splits)}
      ${choice("council", council.name, Object.fromEntries(names.map((name) => [name, name])))}
      <label class="field"
        ><span>${t.metadata}</span
        ><input
          name="metadata"
          maxlength="2100"
          spellcheck=${false}
          autocapitalize="none"
          placeholder=${t.metadataHint}
      /></label>
      <label class="field"
        ><span>${t.since}</span><input type="date" max="9999-12-31" name="since"
      /></label>
      <label class="field"
        ><span>${t.until}</span><input type="date" max="9999-12-31" name="until"
      /></label>
    <//>
  `;
}
