// A person's word on where an input goes: before it is sent, or after it went to the wrong agent.

import { html, useState } from "/static/vendor/preact.js";
import { confirmInput, getIntents, getRecord } from "../api/inbox.js";
import { succeed } from "../state/notices.js";
import { mayControl } from "../state/permissions.js";
import { named, percent, words } from "../i18n/language.js";
import { WaitingCard } from "./waiting-card.js";
import { Action } from "./action.js";
import { Answering } from "./answering.js";
import { Choice } from "./fields.js";
import { Fold } from "./fold.js";
import { useLoaded } from "./hooks.js";
import { Failure, Loading } from "./messages.js";
import { Cause } from "./seat.js";

/** The intent that is picked, if an agent takes it, and the control that picks it. @param {string} first @param {string | null} [except] */
function useIntent(first, except) {
  const { waiting: t, intents: names } = words.value;
  const { value: table = [], problem, reload } = useLoaded(getIntents, []);
  const [wanted, setWanted] = useState(first);
  const intents = table.filter(({ intent }) => intent !== except);
  const picked = intents.some(({ intent }) => intent === wanted) ? wanted : "";
  const options = Object.fromEntries([
    ...(picked ? [] : [["", t.unpicked]]),
    ...intents.map((one) => [one.intent, `${named(names, one.intent)} → ${one.route_to}`]),
  ]);
  const picker = html`
    ${problem && html`<${Failure} problem=${problem} onRetry=${reload} />`}
    <${Choice} label=${t.route} options=${options} value=${picked} onValue=${setWanted} />
  `;
  return { picked, picker };
}

/** @param {CardProps & {input: Input}} props */
export function RouteCard({ input, item, standing }) {
  const { waiting: t, intents: names, records } = words.value;
  const { id, content, summary, intent, confidence, entities, cause } = input;
  const { picked, picker } = useIntent(intent ?? "");
  const send = () => confirmInput(id, picked === intent ? "confirm" : "correct", picked);
  const answers = [
    { label: t.confirm, done: t.confirmed, look: "primary", disabled: !picked, run: send },
    { label: t.discard, done: t.discarded, run: () => confirmInput(id, "discard") },
  ];
  const facts = [
    intent && confidence !== null && t.guess(named(names, intent), percent(confidence)),
    ...Object.entries(entities).map(
      ([name, value]) => value && `${named(records.fields, name)}: ${value}`,
    ),
  ].filter(Boolean);
  return html`
    <${WaitingCard}
      kind="route"
      title=${summary || t.titles.route}
      ts=${input.updated}
      item=${item}
      standing=${standing}
    >
      <blockquote class="verbatim" dir="auto" tabindex="0">${content}</blockquote>
      ${facts.length > 0 && html`<small class="muted">${facts.join(" · ")}</small>`}
      ${cause && html`<${Cause} problem=${cause} />`}
      <${Answering} id=${id} about=${summary || content} standing=${standing} answers=${answers}>
        ${picker}
      <//>
    <//>
  `;
}

/** An input has the id of its first case. @param {{id: string, standing: Standing}} props */
export function RouteOfCase({ id, standing }) {
  const { value: input, problem, reload } = useLoaded(() => getRecord("inputs", id), [id]);
  if (problem) return html`<${Failure} problem=${problem} onRetry=${reload} />`;
  return input ? html`<${RouteCard} input=${input} standing=${standing} />` : html`<${Loading} />`;
}

/** @param {{input: Input, onSent: () => Promise<void>}} props */
export function Reroute({ input, onSent }) {
  const settled = ["dispatched", "confirmed", "discarded"].includes(input.status);
  if (!settled || !mayControl(input.owner)) return null;
  return html`
    <${Fold} key=${input.handed_as} look="reroute" title=${words.value.reroute.title}>
      <${Elsewhere} input=${input} onSent=${onSent} />
    <//>
  `;
}

/** @param {{input: Input, onSent: () => Promise<void>}} props */
function Elsewhere({ input: { id, status, outcome, intent, route_to }, onSent }) {
  const { reroute: t, waiting } = words.value;
  const discarded = status === "discarded";
  const { picked, picker } = useIntent("", discarded || outcome === "cancelled" ? null : intent);
  const withdraws = !discarded && picked !== intent;
  const confirm = withdraws && { title: t.confirm(route_to ?? ""), warning: t.warning };
  async function run() {
    await confirmInput(id, "reroute", picked);
    succeed(waiting.confirmed);
    await onSent();
  }
  return html`${picker}<${Action}
      label=${t.send}
      disabled=${!picked}
      confirm=${confirm}
      run=${run}
    />`;
}
