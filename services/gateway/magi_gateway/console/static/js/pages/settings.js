// Each persona's role, description, model and thinking. An empty field is the server's own.

import { html } from "/static/vendor/preact.js";
import { getModels } from "../api/catalogue.js";
import { useLoaded, useTitle } from "../components/hooks.js";
import { Callout, Failure, Loading } from "../components/messages.js";
import { Readiness } from "../components/readiness.js";
import { MOST, isWithinLimit } from "../model/limits.js";
import { personas } from "../state/server.js";
import { configOf, configure } from "../state/settings.js";
import { count, named, stock, words } from "../i18n/language.js";

const DEFAULT_BUDGET = 4000;

/** An agent file's lines are wrapped for an editor's width. @param {string} text */
const unwrapped = (text) => text.trim().replace(/(?<!\n)\n(?!\n)/g, " ");

export function SettingsPage() {
  const t = words.value;
  const { value: models = [], problem, reload } = useLoaded(getModels, []);
  useTitle(t.nav.settings);
  return html`
    <div class="page wide">
      <h1>${t.nav.settings}</h1>
      <p class="muted">${t.settings.lead}</p>
      ${problem && html`<${Failure} problem=${problem} onRetry=${reload} />`}
      <${Readiness} />
      ${!personas.value.length && !problem && html`<${Loading} />`}
      <div class="personas">
        ${personas.value.map((agent) => html`<${Persona} key=${agent.name} agent=${agent} models=${models} />`)}
      </div>
      <p class="muted">
        ${t.settings.moreModels} <code>MAGI_MODELS="openai:gpt-5 ollama:MODEL" magi up</code>
      </p>
    </div>
  `;
}

/** @param {{agent: Agent, models: Model[]}} props */
function Persona({ agent, models: catalogue }) {
  const models = catalogue.filter(({ agents }) => agents.includes(agent.name));
  const t = words.value.settings;
  const config = configOf(agent.name);
  const chosen = config.model_id === agent.model ? undefined : config.model_id;
  // A model that has left the catalogue stays in view, so that it can be unchosen.
  const withdrawn = chosen && !models.some(({ id }) => id === chosen);
  const thinks = models.find(({ id }) => id === (chosen ?? agent.model))?.thinking ?? true;

  /** @param {keyof AgentConfig} field @param {(input: HTMLInputElement) => unknown} [read] */
  const set =
    (field, read = (input) => input.value) =>
    (/** @type {On<HTMLInputElement>} */ event) =>
      configure(agent.name, { ...config, [field]: read(event.currentTarget) });

  /** @param {"role" | "role_description" | "thinking_budget_tokens"} field @param {(most: string) => string} objection */
  const check = (field, objection) =>
    !isWithinLimit(field, config[field] ?? "") &&
    html`<${Callout} tone="caution" role="alert">${objection(count(MOST[field]))}<//>`;

  /** @param {string | null} id */
  function describe(id) {
    const tier = models.find((model) => model.id === id)?.cost_tier;
    const facts = [id, id === agent.model && t.serverModel, tier && named(t.tiers, tier)];
    return facts.filter(Boolean).join(" · ");
  }

  return html`
    <section class="persona card" data-agent=${agent.name} aria-label=${agent.title}>
      <div class="row spread">
        <h2>${agent.title}</h2>
        <button
          class="quiet"
          disabled=${!Object.keys(config).length}
          onClick=${() => configure(agent.name, {})}
        >
          ${t.reset}
        </button>
      </div>
      <label class="field">
        <span>${t.role}</span>
        <input placeholder=${stock(agent.role)} value=${config.role ?? ""} onInput=${set("role")} />
      </label>
      ${check("role", t.tooLong)}
      <label class="field">
        <span>${t.description}</span>
        <textarea
          rows="10"
          placeholder=${unwrapped(stock(agent.role_description))}
          value=${config.role_description ?? ""}
          onInput=${set("role_description")}
        />
      </label>
      ${check("role_description", t.tooLong)}
      <label class="field">
        <span>${t.model}</span>
        <select value=${chosen ?? ""} onChange=${set("model_id")}>
          <option value="">${describe(agent.model)}</option>
          ${withdrawn && html`<option value=${chosen}>${chosen}</option>`}
          ${models.filter(({ id }) => id !== agent.model).map(({ id }) => html`<option value=${id}>${describe(id)}</option>`)}
        </select>
      </label>
      ${withdrawn && models.length > 0 && html`<${Callout} tone="caution" role="alert">${t.withdrawn}<//>`}
      <label class="field">
        <span>${t.budget}</span>
        <input
          type="number"
          min="0"
          max=${MOST.thinking_budget_tokens}
          placeholder=${DEFAULT_BUDGET}
          value=${config.thinking_budget_tokens ?? ""}
          onInput=${set("thinking_budget_tokens", (input) => input.valueAsNumber)}
        />
      </label>
      ${check("thinking_budget_tokens", t.unfitBudget)}
      <small class="muted">${thinks ? t.budgetHint : t.cannotThink}</small>
      <label class="check">
        <input
          type="checkbox"
          checked=${config.interleaved_thinking ?? false}
          onChange=${set("interleaved_thinking", (input) => input.checked)}
        />
        ${t.thinking}
      </label>
    </section>
  `;
}
