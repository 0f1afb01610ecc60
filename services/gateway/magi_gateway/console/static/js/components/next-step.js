// The way from no labels to a policy. It offers only what would find something to work on.

import { html } from "/static/vendor/preact.js";
import { exportLabels, removePolicy, withhold } from "../api/councils.js";
import { BOUND, fewestLabels } from "../model/jobs.js";
import { may } from "../state/me.js";
import { pageLink } from "../state/route.js";
import { count, sentences, words } from "../i18n/language.js";
import { Action } from "./action.js";
import { SheetDownload } from "./export.js";
import { Section } from "./section.js";

const FEWEST = fewestLabels(BOUND);

/** @typedef {{evidence: Evidence, takesSheets: boolean, onChange: () => Promise<void>}} Props */

/** @param {Props} props */
export function NextStep(props) {
  const t = words.value.steps;
  const { evidence, takesSheets, onChange } = props;
  const { council, trust, usable, precedents, outdated } = evidence;
  const settled = trust?.state === "active" && !outdated;
  if (!may("admin")) return !settled && html`<p class="muted">${t.anAdminCan}</p>`;
  const ready = Math.max(usable, precedents) >= FEWEST;
  const onWhat = usable >= FEWEST ? t.onLabels(count(usable)) : t.onPrecedents(count(precedents));
  const removing = { title: t.removeTitle, warning: t.removeWarning };
  return html`
    <${Section} title=${settled ? t.keepUp : t.title}>
      ${trust?.policy?.fit && outdated && html`<p>${t.edited}</p>`}
      ${
        ready || settled
          ? html`
              <p>${settled ? t.settled : t.ready}</p>
              <div class="row">
                ${ready && html`<a class="button ${settled ? "" : "primary"}" href=${orderLink("calibration", council, "labels")}>${onWhat}</a>`}
                ${takesSheets && html`<a class="button" href=${orderLink("calibration", council)}>${t.onSheet}</a>`}
              </div>
            `
          : html`<${Gathering} ...${props} />`
      }
      <div class="row spread">
        ${usable > 0 && html`<a class="button" href=${orderLink("evaluation", council, "labels")}>${t.evaluateLabels}</a>`}
        ${usable > 0 && html`<${SheetDownload} label=${t.exportLabels} name="${council}-labels" fetchAs=${(/** @type {string} */ format) => exportLabels(council, format)} />`}
        ${trust?.policy && html`<${Action} look="quiet end" label=${trust.policy.fit ? t.remove : t.stopWithholding} confirm=${removing} run=${() => removePolicy(council).finally(onChange)} />`}
      </div>
    <//>
  `;
}

/** @param {JobKind} kind @param {string} council @param {string} [source] */
const orderLink = (kind, council, source = "sheet") => pageLink("jobs", { kind, council, source });

/** @param {Props} props */
function Gathering({
  evidence: { council, trust, usable, labels, sampled },
  takesSheets,
  onChange,
}) {
  const t = words.value.steps;
  const confirm = { title: t.withholdTitle(council), warning: t.withholdWarning };
  return html`
    <p>
      ${sentences(t.needs(count(FEWEST), count(usable)), labels > sampled && t.picked(count(labels - sampled)))}
    </p>
    <progress data-agent aria-label=${t.gathered} max=${FEWEST} value=${usable} />
    <div class="ways">
      ${
        takesSheets &&
        html`
          <div>
            <h3>${t.fromThePast}</h3>
            <p>${t.fromThePastHow}</p>
            <a class="button primary" href=${orderLink("evaluation", council)}>${t.upload}</a>
          </div>
        `
      }
      <div>
        <h3>${t.asYouGo}</h3>
        ${
          trust?.state === "withholding"
            ? html`
                <p>${t.withholding}</p>
                ${takesSheets && html`<a class="button" href=${orderLink("batch", council)}>${t.runSheet}</a>`}
              `
            : html`
                <p>${t.asYouGoHow}</p>
                <${Action}
                  label=${t.withhold}
                  confirm=${confirm}
                  run=${() => withhold(council).finally(onChange)}
                />
              `
        }
      </div>
    </div>
  `;
}
