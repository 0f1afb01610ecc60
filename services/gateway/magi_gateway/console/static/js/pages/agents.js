// The board of agents: what each is doing, has done, and has spent.

import { html, useState } from "/static/vendor/preact.js";
import { getAgentStatus, listActivity, setAgentPaused } from "../api/inbox.js";
import { COUNCIL } from "../model/turn.js";
import { Action } from "../components/action.js";
import { Badge } from "../components/badge.js";
import { useLoaded, useTitle } from "../components/hooks.js";
import { Failure, Loading } from "../components/messages.js";
import { Spend } from "../components/spend.js";
import { may } from "../state/me.js";
import { caseLink } from "../state/route.js";
import { clock, count, named, stock, words } from "../i18n/language.js";

const POLL_MS = 2000;
const ACTIVITY = { atFirst: 15, most: 200 };

/** @param {BoardAgent} agent */
const rank = ({ name }) =>
  COUNCIL.findIndex(({ agent }) => agent === name) + 1 || COUNCIL.length + 1;

/** @param {BoardAgent} a @param {BoardAgent} b */
const personasFirst = (a, b) => rank(a) - rank(b);

/** @param {{chosen: string}} props */
export function AgentsPage({ chosen: typed }) {
  const chosen = typed.toUpperCase();
  const t = words.value;
  const { value: board, problem, reload } = useLoaded(getAgentStatus, [], POLL_MS);
  useTitle(chosen || t.nav.agents);
  const shown = board?.filter(({ name }) => !chosen || name === chosen).sort(personasFirst);
  return html`
    <div class="page wide">
      ${chosen && html`<a class="back" href="#/agents">${t.nav.agents}</a>`}
      <h1>${chosen || t.nav.agents}</h1>
      ${problem ? html`<${Failure} problem=${problem} onRetry=${reload} />` : !board && html`<${Loading} />`}
      ${chosen && shown?.length === 0 && html`<p class="empty card">${t.board.noSuchAgent}</p>`}
      <ul class="board">
        ${shown?.map((agent) => html`<${AgentCard} key=${agent.name} agent=${agent} onChange=${reload} />`)}
      </ul>
      <div class="columns even">
        <${Activity} key=${chosen} agent=${chosen} /><${Spend} agent=${chosen} />
      </div>
    </div>
  `;
}

/** @param {{agent: BoardAgent, onChange: () => Promise<void>}} props */
function AgentCard({ agent, onChange }) {
  const { board: t, task } = words.value;
  const { name, role, status, paused, detail, current, queued } = agent;
  const action = paused ? "resume" : "pause";
  const confirm = !paused && { title: t.pauseTitle(name), warning: t.pauseWarning };
  return html`
    <li class="persona card" data-agent=${name} data-live=${status === "working"}>
      <div class="row spread">
        <h2><a href="#/agents/${name}">${name}</a></h2>
        <${Badge} keyword=${status}>${named(t.statuses, status)}<//>
      </div>
      ${detail && html`<small>${detail}</small>`}
      ${current
        .slice(0, 2)
        .map(
          ({ id, case_id, payload }) =>
            html`<a key=${id} class="clamped" dir="auto" href=${caseLink(case_id)}>${payload}</a>`,
        )}
      <div class="row last">
        ${paused && html`<${Badge} keyword="paused">${words.value.statuses.paused}<//>`}
        <small class="muted"
          >${[stock(role ?? ""), queued > 0 && t.queued(count(queued))].filter(Boolean).join(" · ")}</small
        >
        <span class="end">
          ${
            may("admin") &&
            html`<${Action}
              look="quiet"
              icon=${paused ? "play" : "pause"}
              label=${task[action]}
              confirm=${confirm}
              run=${() => setAgentPaused(name, action).then(onChange)}
            />`
          }
        </span>
      </div>
    </li>
  `;
}

/** @param {{agent: string}} props */
function Activity({ agent }) {
  const { board: t, history } = words.value;
  const [limit, setLimit] = useState(ACTIVITY.atFirst);
  const load = () => listActivity({ agent, limit: String(limit) });
  const { value: page, problem, reload } = useLoaded(load, [limit], POLL_MS);
  const more = () => setLimit(Math.min(limit * 4, ACTIVITY.most));
  return html`
    <div class="stack">
      <h2>${t.activity}</h2>
      ${problem ? html`<${Failure} problem=${problem} onRetry=${reload} />` : !page && html`<${Loading} />`}
      ${
        page &&
        (page.items.length
          ? html`<ol class="timeline card">
              ${page.items.map((one) => html`<${Line} happening=${one} />`)}
            </ol>`
          : html`<p class="empty card">${t.noActivity}</p>`)
      }
      ${page?.next_cursor && limit < ACTIVITY.most && html`<button class="more" onClick=${more}>${history.more}</button>`}
    </div>
  `;
}

/** @param {{happening: Happening}} props */
function Line({ happening: { ts, agent, type, case_id, text } }) {
  const kind = named(words.value.board.happenings, type);
  return html`
    <li data-agent=${agent}>
      <div class="row">
        <b>${agent}</b
        >${case_id ? html`<a href=${caseLink(case_id)}>${kind}</a>` : html`<span>${kind}</span>`}
        <small class="muted end"><time datetime=${ts}>${clock(ts)}</time></small>
      </div>
      ${text && html`<p class="clamped" dir="auto">${text}</p>`}
    </li>
  `;
}
