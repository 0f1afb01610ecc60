// The records of one kind. The filters live in the address.

import { html } from "/static/vendor/preact.js";
import { listRecords } from "../api/inbox.js";
import { KINDS } from "../model/records.js";
import { Field } from "../components/fields.js";
import { FilterChoice, FilterForm } from "../components/filters.js";
import { usePages, useTitle } from "../components/hooks.js";
import { Icon } from "../components/icon.js";
import { Paged } from "../components/paged.js";
import { RecordRow, useTitles } from "../components/record.js";
import { may } from "../state/me.js";
import { recordLink } from "../state/route.js";
import { named, words } from "../i18n/language.js";

/** @param {{kind: string, filters: Record<string, string>}} props */
export function RecordsPage({ kind, filters: { q = "", status = "" } }) {
  const { records: t, history, nav } = words.value;
  const list = usePages((page) => listRecords(kind, page), { q, status });
  const titleOf = useTitles(kind === "tasks" ? list.items.map(({ about }) => about) : []);
  useTitle(named(t.kinds, kind));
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
      <${FilterForm} page="records/${kind}" filters=${{ q, status }}>
        <${Field} label=${history.search}><input name="q" maxlength="200" /><//>
        <${FilterChoice}
          name="status"
          label=${t.fields.status}
          options=${Object.fromEntries(statuses)}
        />
      <//>
      <${Paged} list=${list} empty=${q || status ? t.noMatch : t.empty}>
        ${list.items.map((item) => html`<${RecordRow} key=${item.id} kind=${kind} item=${item} titleOf=${titleOf} />`)}
      <//>
    </div>
  `;
}
