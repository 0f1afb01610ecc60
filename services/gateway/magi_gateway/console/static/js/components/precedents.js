// What people have decided before: under a ruling that they had a part in, and as a council's list.

import { html, useState } from "/static/vendor/preact.js";
import { getPrecedents, removePrecedent } from "../api/councils.js";
import { optionNames, optionsOf } from "../model/ballot.js";
import { may } from "../state/me.js";
import { succeed } from "../state/notices.js";
import { caseLink } from "../state/route.js";
import { isDemo } from "../state/server.js";
import { count, named, percent, sentences, when, words } from "../i18n/language.js";
import { Action } from "./action.js";
import { AnswerBadge } from "./badge.js";
import { Fold } from "./fold.js";
import { useLoaded, usePages } from "./hooks.js";
import { Callout, Failure, Loading } from "./messages.js";
import { Paged } from "./paged.js";

/** @param {{final: Final}} props */
export function CitedPrecedents({ final }) {
  const t = words.value.precedents;
  const cited = final.precedents ?? [];
  if (final.without_precedents) return html`<${Callout} tone="caution">${t.without}<//>`;
  if (!cited.length) return null;
  const decided = !final.agent_verdicts.length;
  return html`
    <${Fold}
      look="cited"
      open=${decided}
      title=${(decided ? t.decided : t.shown)(count(cited.length))}
    >
      <${Cited}
        council=${final.council?.name ?? "default"}
        cited=${cited}
        chooses=${optionsOf(final).length > 0}
      />
    <//>
  `;
}

/** A ruling holds no precedent's words, since they must go when their case does. @param {{council: string, cited: Cited[], chooses: boolean}} props */
function Cited({ council, cited, chooses }) {
  const id = cited.map((one) => one.id);
  const load = async () =>
    isDemo.value ? [] : (await getPrecedents(council, { id, limit: String(id.length) })).precedents;
  const { value: found, problem, reload } = useLoaded(load, [id.join()]);
  if (!found && !problem) return html`<${Loading} />`;
  return html`
    ${problem && html`<${Failure} problem=${problem} onRetry=${reload} />`}
    <ul class="past-cases">
      ${cited.map((one) => html`<li><${PastCase} ...${one} precedent=${found?.find(({ id }) => id === one.id)} missing=${Boolean(found)} chooses=${chooses} /></li>`)}
    </ul>
  `;
}

/** `answer` is what it said at the time, which may have been changed since. @param {{precedent?: Precedent, missing?: boolean, answer: string, similarity: number | null, chooses: boolean, children?: Children}} props */
function PastCase({ precedent, missing, answer, similarity, chooses, children }) {
  const { precedents: t, waiting } = words.value;
  const facts = [
    similarity !== null && t.alike(percent(similarity)),
    ...(precedent
      ? [named(t.sources, precedent.source), waiting.by(precedent.by), when(precedent.ts)]
      : []),
  ];
  const same = precedent?.answer === answer;
  return html`
    ${precedent ? html`<b class="clamped" dir="auto">${precedent.question}</b>` : missing && html`<span class="muted">${t.unseen}</span>`}
    ${precedent?.context && html`<span class="clamped muted" dir="auto">${precedent.context}</span>`}
    <div class="row">
      <${AnswerBadge} answer=${answer} chooses=${chooses} />
      <small class="muted">${facts.filter(Boolean).join(" · ")}</small>
      <span class="row end">
        ${precedent && precedent.source !== "import" && html`<a href=${caseLink(precedent.id)}>${waiting.openCase}</a>`}${children}
      </span>
    </div>
    ${precedent && (same ? precedent.reason && html`<p class="reason verbatim" dir="auto">${precedent.reason}</p>` : html`<small>${t.changed}</small>`)}
  `;
}

/** @param {{council: Council}} props */
export function PrecedentList({ council }) {
  const t = words.value.precedents;
  const [q, setQ] = useState("");
  const [latest, setLatest] = useState(/** @type {PrecedentPage | null} */ (null));
  const list = usePages(async ({ cursor, ...filters }) => {
    const page = await getPrecedents(council.name, { ...filters, before: cursor });
    setLatest(page);
    return {
      items: page.precedents,
      next_cursor: page.next_before ? String(page.next_before) : null,
    };
  }, /** @type {Query} */ ({ q }));
  // The recorder may list one for a moment after it is removed.
  const [removed, setRemoved] = useState(/** @type {string[]} */ ([]));
  const chooses = optionNames(council).length > 0;
  const { show = 0, decide = false } = council.precedents ?? {};

  /** @param {On<HTMLFormElement, SubmitEvent>} event */
  function search(event) {
    event.preventDefault();
    setQ(String(new FormData(event.currentTarget).get("q")).trim());
  }

  /** @param {string} id */
  async function remove(id) {
    await removePrecedent(council.name, id);
    setRemoved((ids) => [...ids, id]);
    succeed(t.removed);
  }

  const confirm = { title: t.removeTitle, warning: t.removeWarning };
  const items = list.items.filter(({ id }) => !removed.includes(id));
  return html`
    <p class="muted">
      ${sentences(t.lead, show > 0 && t.shows(count(show)), decide && t.decides, !council.precedents && t.unused)}
    </p>
    ${latest?.fault && html`<${Callout} tone="caution" title=${t.cannotIndex}><p lang="en">${latest.fault}</p><//>`}
    ${council.precedents && html`<form class="filters" role="search" onSubmit=${search}><input type="search" name="q" maxlength="2000" aria-label=${t.search} placeholder=${t.search} /></form>`}
    <${Paged} list=${{ ...list, items }} empty=${t.none}>
      ${items.map(
        (precedent) => html`
          <li class="deed" key=${precedent.id}>
            <${PastCase} ...${precedent} precedent=${precedent} chooses=${chooses}>
              ${may("admin") && html`<${Action} look="quiet" label=${t.remove} confirm=${confirm} run=${() => remove(precedent.id)} />`}
            <//>
          </li>
        `,
      )}
    <//>
  `;
}
