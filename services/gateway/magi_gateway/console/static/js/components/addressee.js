// What the next question will go to, wherever that is not the three personas as they come.

import { html } from "/static/vendor/preact.js";
import { takesSettings } from "../model/request.js";
import { chosenOptions, subject } from "../state/draft.js";
import { settings } from "../state/settings.js";
import { words } from "../i18n/language.js";

/** @param {{mode: string}} props */
export function Addressee({ mode }) {
  const t = words.value;
  const { council, agent } = chosenOptions(mode);
  const customised = Object.keys(settings.value).length > 0;
  const applies = takesSettings({ question: "", mode, council });
  const about = mode === "followup" && subject.value;
  const to = council ? t.ruling.council(council) : agent && t.composer.agent(agent);
  const note =
    customised && (applies ? t.composer.customised : council && t.composer.notCustomised);
  if (!(about || to || note)) return null;
  return html`
    <p class="addressee">
      ${(about || to) && html`<b dir="auto">${about ? t.turn.about(about.question) : to}</b>`}
      ${note && html`<a href="#/settings">${note}</a>`}
    </p>
  `;
}
