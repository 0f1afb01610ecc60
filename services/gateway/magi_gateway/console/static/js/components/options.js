// What else a request can say: which council and how it decides, or a task's aims and limits.

import { html } from "/static/vendor/preact.js";
import { MOST } from "../model/limits.js";
import { ballotIsFree, ballotKind, choose, chosenOptions, draft } from "../state/draft.js";
import { agents, councils } from "../state/server.js";
import { named, stock, words } from "../i18n/language.js";
import { Choice, Field, typed } from "./fields.js";

export function CouncilOptions() {
  const t = words.value.council;
  const { council: name = "default", rule, on_split, early } = chosenOptions("judge");
  const council = councils.value.find((known) => known.name === name);
  const own = { rule: council?.rule ?? "majority", on_split: council?.on_split ?? "rule" };
  // A request may tighten a council and never loosen it, and a debate can talk a dissenter round.
  const debatable = name === "default" && own.on_split === "rule";
  const middling = ballotIsFree.value && ballotKind.value === "ordered" && own.rule === "majority";
  const names = new Set([name, ...councils.value.map((known) => known.name)]);
  /** @param {Record<string, string>} table @param {string[]} keywords */
  const only = (table, keywords) =>
    Object.fromEntries(keywords.map((keyword) => [keyword, named(table, keyword)]));
  return html`
    <div class="options">
      <${Choice}
        label=${t.name}
        options=${only({}, [...names].sort())}
        value=${name}
        onValue=${(/** @type {string} */ council) => choose({ council, rule: undefined, on_split: undefined })}
      />
      <${Choice}
        label=${t.rule}
        options=${only(t.rules, [...(middling ? ["median"] : []), own.rule, "unanimous"])}
        value=${rule ?? own.rule}
        onValue=${(/** @type {string} */ rule) => choose({ rule })}
      />
      <${Choice}
        label=${t.onSplit}
        options=${only(t.onSplits, [own.on_split, ...(debatable ? ["debate"] : []), "human"])}
        value=${on_split ?? own.on_split}
        onValue=${(/** @type {string} */ on_split) => choose({ on_split })}
      />
      <label class="check" data-wide="true">
        <input
          type="checkbox"
          checked=${early ?? false}
          onChange=${() => choose({ early: !early })}
        />
        ${t.early}
      </label>
      ${
        council &&
        html`<small class="muted" data-wide="true">
          ${`${stock(council.description)} (${council.seats.map((seat) => seat.name).join(", ")})`}
        </small>`
      }
    </div>
  `;
}

/** @param {string} text */
const numberIn = (text) => (text ? Number(text) : undefined);

export function TaskOptions() {
  const t = words.value.task;
  const { agent, success_criteria = [], budget_usd, max_steps, snapshot } = draft.value.options;
  const names = new Set([agent ?? "WORKER", ...agents.value.map(({ name }) => name)]);
  return html`
    <div class="options">
      <${Choice}
        label=${t.agent}
        options=${Object.fromEntries([...names].sort().map((name) => [name, name]))}
        value=${agent ?? "WORKER"}
        onValue=${(/** @type {string} */ agent) => choose({ agent })}
      />
      <${Field} label=${t.budget}>
        <input
          type="number"
          min="0.01"
          step="any"
          placeholder="10"
          defaultValue=${budget_usd ?? ""}
          onInput=${typed((text) => choose({ budget_usd: numberIn(text) }))}
        />
      <//>
      <${Field} label=${t.maxSteps}>
        <input
          type="number"
          min="1"
          max=${MOST.steps}
          placeholder="500"
          defaultValue=${max_steps ?? ""}
          onInput=${typed((text) => choose({ max_steps: numberIn(text) }))}
        />
      <//>
      <${Field} label=${t.snapshot}>
        <input
          spellcheck=${false}
          placeholder=${t.snapshotHint}
          value=${snapshot ?? ""}
          onInput=${typed((text) => choose({ snapshot: text.trim() }))}
        />
      <//>
      <${Field} label=${t.criteria} wide>
        <textarea
          rows="2"
          value=${success_criteria.join("\n")}
          onInput=${typed((text) => choose({ success_criteria: text.split("\n") }))}
        />
      <//>
    </div>
  `;
}
