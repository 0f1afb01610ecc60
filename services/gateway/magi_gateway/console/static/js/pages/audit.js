// Who did what. The filters live in the address.

import { html } from "/static/vendor/preact.js";
import { listAudit } from "../api/audit.js";
import { Badge } from "../components/badge.js";
import { Field } from "../components/fields.js";
import { FilterChoice, FilterForm } from "../components/filters.js";
import { usePages, useTitle } from "../components/hooks.js";
import { Paged } from "../components/paged.js";
import { caseLink } from "../state/route.js";
import { clock, named, words } from "../i18n/language.js";

/** @param {{filters: Record<string, string>}} props */
export function AuditPage({ filters }) {
  const { audit: t, nav } = words.value;
  const list = usePages(listAudit, filters);
  const filtered = Object.keys(filters).length > 0;
  useTitle(nav.audit);
  return html`
    <div class="page">
      <h1>${nav.audit}</h1>
      <p class="muted">${t.lead}</p>
      <${FilterForm} page="audit" filters=${filters}>
        <${FilterChoice} name="action" label=${t.action} options=${t.actions} />
        <${Field} label=${t.person}><input name="by" maxlength="300" autocapitalize="none" /><//>
        <${Field} label=${t.case}><input name="case_id" maxlength="64" autocapitalize="none" /><//>
      <//>
      <${Paged} list=${list} empty=${filtered ? t.noMatch : t.empty}>
        ${list.items.map((entry) => html`<${Row} key=${entry.seq} entry=${entry} />`)}
      <//>
    </div>
  `;
}

/** @param {{entry: AuditEntry}} props */
function Row({ entry: { seq, ts, action, by, case_id, about } }) {
  const t = words.value.audit;
  const facts = Object.entries(about).map(([name, value]) => `${named(t.about, name)}: ${value}`);
  return html`
    <li class="deed">
      <div class="row">
        <${Badge} keyword=${action}>${named(t.actions, action)}<//>
        <b dir="auto">${by}</b>
        ${case_id && (action === "deleted" ? html`<code>${case_id}</code>` : html`<a href=${caseLink(case_id)}><code>${case_id}</code></a>`)}
      </div>
      <small class="muted">${[`#${seq}`, clock(ts), ...facts].join(" · ")}</small>
    </li>
  `;
}
