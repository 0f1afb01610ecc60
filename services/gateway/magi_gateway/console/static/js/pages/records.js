// The records of one kind. The filters live in the address.

import { html, useEffect, useState } from "/static/vendor/preact.js";
import { query } from "../api/http.js";
import { listRecords } from "../api/inbox.js";
import { KINDS } from "../model/records.js";
import { Choice, Field, typed } from "../components/fields.js";
import { usePages, useTitle } from "../components/hooks.js";
import { Icon } from "../components/icon.js";
import { Paged } from "../components/paged.js";
import { RecordRow } from "../components/record.js";
import { may } from "../state/me.js";
import { go, recordLink } from "../state/route.js";
import { named, words } from "../i18n/language.js";

const TYPING_PAUSE_MS = 150;

/** @param {{kind: string, filters: Record<string, string>}} props */
export function RecordsPage({ kind, filters: { q = "", status = "" } }) {
  const { records: t, history, nav } = words.value;
  const list = usePages((page) => listRecords(kind, page), { q, status });
  const [sought, setSought] = useState(q);
  /** @param {Record<string, string>} changes */
  const filter = (changes) =>
    go(recordLink(kind) + query({ q, status, ...changes }), "replaceState");
  useTitle(named(t.kinds, kind));
  useEffect(() => setSought(q), [q]);
  useEffect(() => {
    if (sought === q) return;
    const timer = setTimeout(() => filter({ q: sought }), TYPING_PAUSE_MS);
    return () => clearTimeout(timer);
  }, [sought]);
  const statuses = KINDS[kind]?.statuses.map((one) => [one, named(t.statuses, one)]) ?? [];
  return html`
    <div class="page">
      <div class="row spread">
        <h1>${nav.records}</h1>
        ${kind !== "inputs" && may("ask") && html`<a class="button" href=${recordLink(kind, "new")}><${Icon} name="plus" />${t.new}</a>`}
      </div>
      <nav class="tabs" aria-label=${t.kind}>
        ${Object.keys(KINDS).map(
          (one) => html`
            <a href=${recordLink(one)} aria-current=${one === kind ? "page" : undefined}
              >${named(t.kinds, one)}</a
            >
          `,
        )}
      </nav>
      <div class="sieve" role="search">
        <${Field} label=${history.search}>
          <input type="search" maxlength="200" value=${sought} onInput=${typed(setSought)} />
        <//>
        <${Choice}
          label=${t.fields.status}
          options=${{ "": history.any, ...Object.fromEntries(statuses) }}
          value=${status}
          onValue=${(/** @type {string} */ status) => filter({ status })}
        />
      </div>
      <${Paged} list=${list} empty=${q || status ? t.noMatch : t.empty}>
        ${list.items.map((item) => html`<${RecordRow} key=${item.id} kind=${kind} item=${item} />`)}
      <//>
    </div>
  `;
}
