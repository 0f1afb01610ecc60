// The frame of anything that waits for a person.

import { html, useId } from "/static/vendor/preact.js";
import { caseLink } from "../state/route.js";
import { count, named, when, words } from "../i18n/language.js";
import { Metadata, Whole } from "./material.js";

/** @param {CardProps & {kind: string, title: Children, ts?: string, expires?: string | null, tick?: Children, children: Children}} props */
export function WaitingCard({ kind, title, ts, expires, item, standing, tick, children }) {
  const t = words.value.waiting;
  const id = useId();
  return html`
    <section
      class="waiting card"
      data-kind=${kind}
      data-id=${standing?.id}
      data-settled=${Boolean(standing?.settled)}
      tabindex="-1"
      aria-labelledby=${id}
    >
      <header class="row">
        ${tick}
        <span class="eyebrow">${named(t.kinds, kind)}</span>
        ${item && html`<span dir="auto">${t.from(item.owner)}</span>`}
        ${ts && html`<time class="muted" datetime=${ts}>${when(ts)}</time>`}
        ${expires && html`<time class="expires" datetime=${expires}>${t.expires(when(expires))}</time>`}
        ${item?.case_id && html`<a class="end" href=${caseLink(item.case_id)}>${t.openCase}</a>`}
      </header>
      <h3 id=${id} class="verbatim" dir="auto">${title}</h3>
      ${item && html`<${AboutItsCase} item=${item} />`} ${children}
    </section>
  `;
}

/** A tool's card is titled for the tool, so the case's question is shown as its task. @param {{item: WaitingItem}} props */
function AboutItsCase({ item }) {
  const { waiting: t, composer, council, turn } = words.value;
  const { tool, question, context, cut, attachments, parent_case_id: parent } = item;
  const facts = [
    [t.task, tool && html`<${Whole} value=${question} />`],
    [composer.context, context !== null && html`<${Whole} value=${context} />`],
    [council.name, item.council !== "default" && item.council],
    [t.attached, attachments.length > 0 && t.inTheCase(count(attachments.length))],
  ].filter(([, told]) => told);
  return html`
    ${
      facts.length > 0 &&
      html`<dl class="about">
        ${facts.map(
          ([name, told]) =>
            html`<dt>${name}</dt>
              <dd>${told}</dd>`,
        )}
      </dl>`
    }
    ${cut.length > 0 && !item.record && html`<a href=${caseLink(item.case_id)}>${t.isCut}</a>`}
    ${parent && html`<a href=${caseLink(parent)}>${turn.parent}</a>`}
    <${Metadata} metadata=${item.metadata} />
  `;
}
