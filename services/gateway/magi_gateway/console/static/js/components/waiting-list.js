// All that waits for the person. Whatever lies above the cards keeps its height.

import { html } from "/static/vendor/preact.js";
import { isMarkable, isWaiting } from "../model/waiting.js";
import { may } from "../state/me.js";
import { pageLink } from "../state/route.js";
import { cards, isStale, latest, problem, ticked } from "../state/waiting.js";
import { refreshWaiting, sortAgain } from "../state/waiting.js";
import { count, fromNow, named, words } from "../i18n/language.js";
import { callOf } from "./agent-requests.js";
import { BulkAudit } from "./bulk-audit.js";
import { Field } from "./fields.js";
import { FilterChoice, FilterForm } from "./filters.js";
import { Fold } from "./fold.js";
import { Icon } from "./icon.js";
import { Callout, Failure, Loading } from "./messages.js";
import { PendingCard } from "./pending.js";
import { cardOf, focusCard, useListKeys } from "./waiting-keys.js";

const SOONEST = 5;

/** @param {{filters: Record<string, string>}} props */
export function WaitingList({ filters }) {
  const { inbox: t, list } = words.value;
  const page = latest.value;
  const markable = cards.value.filter(isWaiting).filter(isMarkable);
  const narrowed = Object.keys(filters).length > 0;
  useListKeys();
  return html`
    <div class="stack waiting-list">
      <h2>${t.waiting}</h2>
      <${Filters} filters=${filters} />
      <div class="list-bar">
        <span role="status" data-tone=${problem.value || page?.notice ? "caution" : undefined}>
          ${problem.value ? list.outOfDate : page && extent(page)}
        </span>
        ${may("approve") && html`<button class="quiet" disabled=${!markable.length} onClick=${() => (ticked.value = markable.map(({ key }) => key))}>${list.tickAll}</button>`}
        <button class="quiet" disabled=${!isStale.value} onClick=${sortAgain}>${list.sort}</button>
      </div>
      ${cards.value.map((card) => html`<${PendingCard} key=${card.key} card=${card} />`)}
      ${!page && !problem.value && html`<${Loading} />`}
      ${page && !cards.value.length && html`<p class="empty card"><${Icon} name="check" />${narrowed ? list.noMatch : t.empty}</p>`}
      ${problem.value && html`<${Failure} problem=${problem.value} onRetry=${refreshWaiting} />`}
      ${page?.notice && html`<${Callout} tone="caution">${page.notice}<//>`}
      ${page && html`<${Pager} page=${page} filters=${filters} />`}
      ${ticked.value.length > 0 && html`<${BulkAudit} />`}
    </div>
  `;
}

/** @param {WaitingPage} page */
function extent({ items, before, total, notice }) {
  const t = words.value.list;
  const whole = items.length === total || !items.length;
  const range = t.range(count(before + 1), count(before + items.length), count(total));
  return [whole ? t.total(count(total)) : range, notice && t.incomplete]
    .filter(Boolean)
    .join(" · ");
}

/** @param {{filters: Record<string, string>}} props */
function Filters({ filters }) {
  const { list: t, waiting } = words.value;
  const counts = latest.value?.counts;
  const kinds = Object.entries(waiting.kinds).map(([kind, name]) => [
    kind,
    counts ? `${name} (${count(counts[kind] ?? 0)})` : name,
  ]);
  return html`
    <${FilterForm} page="inbox" filters=${filters}>
      <${Field} label=${t.search}><input name="q" maxlength="200" placeholder=${t.hint} /><//>
      <${FilterChoice} name="kind" label=${t.kind} options=${Object.fromEntries(kinds)} />
      <${Field} label=${t.owner}><input name="owner" maxlength="64" autocapitalize="none" /><//>
      <label class="check"><input type="checkbox" name="mine" value="true" />${t.mine}</label>
    <//>
  `;
}

/** @param {{page: WaitingPage, filters: Record<string, string>}} props */
function Pager({ page: { previous_cursor: previous, next_cursor: next }, filters }) {
  const t = words.value.list;
  /** @param {string} cursor */
  const link = (cursor) => pageLink("inbox", { ...filters, cursor });
  return html`
    <div class="row">
      ${previous && html`<a class="button" rel="prev" href=${link(previous)}>${t.previous}</a>`}
      ${next && html`<a class="button end" rel="next" href=${link(next)}>${t.next}</a>`}
    </div>
  `;
}

/** It is always in order, as the cards are not. Nothing in it decides anything. */
export function Soonest() {
  const t = words.value.list;
  const page = latest.value;
  const soonest = page?.before ? [] : (page?.items ?? []).filter(({ expires }) => expires);
  /** @param {string} id */
  const show = async (id) => focusCard(cardOf(id) ?? (await sortAgain().then(() => cardOf(id))));
  if (!soonest.length) return null;
  return html`
    <h2>${t.soonest}</h2>
    <ol class="soonest card">
      ${soonest.slice(0, SOONEST).map(
        (item) => html`
          <li key=${item.id}>
            <button class="quiet" onClick=${() => show(item.id)}>
              <span dir="auto">${item.kind === "approval" ? callOf(item) : item.question}</span>
              <time datetime=${item.expires}>${fromNow(item.expires ?? "")}</time>
            </button>
          </li>
        `,
      )}
    </ol>
  `;
}

export function KeyHelp() {
  const t = words.value.list;
  return html`
    <${Fold} look="key-help" title=${t.keyboard}>
      <dl>
        ${Object.keys(t.keys).map(
          (keys) =>
            html`<dt>${keys.split(" ").map((key) => html`<kbd>${key}</kbd>`)}</dt>
              <dd>${named(t.keys, keys)}</dd>`,
        )}
      </dl>
    <//>
  `;
}
