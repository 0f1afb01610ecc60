// An input whose route a person is to confirm, correct or discard.

import { html, useState } from "/static/vendor/preact.js";
import { confirmInput, getIntents, getRecord } from "../api/inbox.js";
import { named, percent, words } from "../i18n/language.js";
import { WaitingCard } from "./waiting-card.js";
import { Answering } from "./answering.js";
import { Choice } from "./fields.js";
import { useLoaded } from "./hooks.js";
import { Failure, Loading } from "./messages.js";
import { Cause } from "./seat.js";

/** @param {CardProps & {input: Input}} props */
export function RouteCard({ input, item, standing }) {
  const { waiting: t, intents: names, records } = words.value;
  const { id, content, summary, intent, confidence, entities, cause } = input;
  const { value: intents = [], problem, reload } = useLoaded(getIntents, []);
  const [picked, setPicked] = useState(intent ?? "");
  const known = intents.some((one) => one.intent === picked);
  const options = Object.fromEntries([
    ...(known ? [] : [["", t.unpicked]]),
    ...intents.map((one) => [one.intent, `${named(names, one.intent)} → ${one.route_to}`]),
  ]);
  const send = () => confirmInput(id, picked === intent ? "confirm" : "correct", picked);
  const answers = [
    { label: t.confirm, done: t.confirmed, look: "primary", disabled: !known, run: send },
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
      ${problem && html`<${Failure} problem=${problem} onRetry=${reload} />`}
      <${Answering} id=${id} about=${summary || content} standing=${standing} answers=${answers}>
        <${Choice}
          label=${t.route}
          options=${options}
          value=${known ? picked : ""}
          onValue=${setPicked}
        />
      <//>
    <//>
  `;
}

/** An input has the id of its first case. @param {{id: string}} props */
export function RouteOfCase({ id }) {
  const { value: input, problem, reload } = useLoaded(() => getRecord("inputs", id), [id]);
  if (problem) return html`<${Failure} problem=${problem} onRetry=${reload} />`;
  return input ? html`<${RouteCard} input=${input} />` : html`<${Loading} />`;
}
