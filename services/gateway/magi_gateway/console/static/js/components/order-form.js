// The form that orders a batch, an evaluation or a calibration.

import { html, useMemo, useState } from "/static/vendor/preact.js";
import { problemOf } from "../api/http.js";
import { addJobFile, startJob } from "../api/jobs.js";
import { BOUND, councilOf, fewestLabels, toSend } from "../model/jobs.js";
import { newId } from "../state/actions.js";
import { getEvidence } from "../state/evidence.js";
import { may } from "../state/me.js";
import { go, jobLink } from "../state/route.js";
import { councils } from "../state/server.js";
import { count, sentences, words } from "../i18n/language.js";
import { Choice, Switch } from "./fields.js";
import { useLoaded } from "./hooks.js";
import { Icon } from "./icon.js";
import { Failure, Loading } from "./messages.js";
import { Bound, Check, Columns, CostCap, SheetPicker } from "./order-fields.js";

/** @typedef {"earlier" | "sheet" | "labels"} Source */

/**
 * @param {{given: Order, label: string, earlier?: Job, source?: Source, picksCouncil?: boolean, disabled?: boolean}} props
 * `given` is what the person has not changed, and `earlier` is a job whose cases may be used again.
 */
export function OrderForm({ given, label, earlier, source: usual, picksCouncil, disabled }) {
  const t = words.value.order;
  const [changes, setChanges] = useState(/** @type {Partial<Order>} */ ({}));
  const [picked, setPicked] = useState(
    usual ?? (earlier ? (earlier.order.file ? "earlier" : "labels") : "sheet"),
  );
  const [file, setFile] = useState(/** @type {File | undefined} */ (undefined));
  const order = { ...given, ...changes };
  const { kind } = order;
  const name = councilOf(order);
  const council = councils.value.find((one) => one.name === name);
  /** @type {Partial<Record<Source, string>>} */
  const sources = {
    ...(earlier?.order.file && { earlier: t.sameSheet }),
    sheet: earlier ? t.anotherSheet : t.aSheet,
    // The counts are of every owner's labels, which only such a person can use.
    ...(kind !== "batch" && may("read-all") && { labels: t.labels }),
  };
  const source = picked in sources ? picked : "sheet";
  const evidence = useLoaded(
    async () => (source === "labels" ? getEvidence(name) : null),
    [name, source],
  );
  const found = evidence.value?.council === name ? evidence.value : null;
  if (source === "labels" && found?.outdated) order.ask_again = changes.ask_again ?? true;
  if (kind === "calibration" && !may("admin")) order.dry_run = true;
  const enough = source !== "labels" || (found && suffices(order, found));
  const { send, busy, problem } = useOrdering(
    order,
    source === "sheet" ? file : source === "earlier" ? order.file : null,
  );

  /** @param {Partial<Order>} more */
  const change = (more) => setChanges({ ...changes, ...more });
  const editing = { order, change };
  const names = Object.fromEntries(
    councils.value.filter((one) => !one.findings).map((one) => [one.name, one.name]),
  );
  return html`
    <form class="order" onSubmit=${send}>
      ${picksCouncil && html`<${Choice} label=${words.value.council.name} options=${names} value=${name} onValue=${(/** @type {string} */ council) => change({ council })} />`}
      ${Object.keys(sources).length > 1 && html`<${Switch} label=${t.cases} options=${Object.entries(sources).map(([value, text]) => ({ value, text }))} value=${source} onValue=${setPicked} />`}
      ${source === "sheet" && html`<${SheetPicker} kind=${kind} council=${council} onFile=${setFile} />`}
      ${source !== "labels" && html`<${Columns} ...${editing} open=${earlier?.error?.code === "invalid_request"} />`}
      ${source === "labels" && (found ? html`<${Labels} ...${editing} found=${found} enough=${enough} />` : evidence.problem ? html`<${Failure} problem=${evidence.problem} onRetry=${evidence.reload} />` : html`<${Loading} />`)}
      ${kind === "calibration" && html`<${Bound} ...${editing} />`}
      ${kind !== "batch" && !order.candidate && html`<${Check} label=${t.askAgain} checked=${order.ask_again} onValue=${(/** @type {boolean} */ ask_again) => change({ ask_again })} />`}
      ${kind === "calibration" && (may("admin") ? html`<${Check} label=${t.dryRun} checked=${order.dry_run} onValue=${(/** @type {boolean} */ dry_run) => change({ dry_run })} />` : html`<small>${t.adminSets}</small>`)}
      ${problem && html`<${Failure} problem=${problem} />`}
      <div class="row spread">
        <${CostCap} ...${editing} />
        <button class="primary" disabled=${disabled || !enough} aria-busy=${busy}>
          <${Icon} name=${busy ? "spinner" : "play"} />${label}
        </button>
      </div>
    </form>
  `;
}

/** @param {Order} order @param {Evidence} found */
function suffices(order, found) {
  const labels = order.all_labels ? found.labels : found.usable;
  if (order.kind !== "calibration") return labels > 0;
  return Math.max(labels, found.precedents) >= fewestLabels({ ...BOUND, ...order });
}

/** @param {import("./order-fields.js").Editing & {found: Evidence, enough: boolean}} props */
function Labels({ order, change, found, enough }) {
  const t = words.value.order;
  const others = found.labels - found.sampled;
  return html`
    <p role="status">
      ${sentences(t.usable(count(found.usable)), order.kind === "calibration" && found.precedents > 0 && t.precedents(count(found.precedents)), !enough && t.tooFew)}
    </p>
    ${others > 0 && html`<${Check} label=${t.allLabels(count(others))} checked=${order.all_labels} onValue=${(/** @type {boolean} */ all_labels) => change({ all_labels })} />`}
  `;
}

/** A second try sends the same upload and the same id, so it cannot start a second job. @param {Order} order @param {File | string | null} [sheet] To upload, or the id of one that has been. */
function useOrdering(order, sheet) {
  const [busy, setBusy] = useState(false);
  const [problem, setProblem] = useState(/** @type {Problem | null} */ (null));
  const upload = useMemo(() => ({ id: typeof sheet === "string" ? sheet : "" }), [sheet]);
  const job_id = useMemo(newId, [sheet, JSON.stringify(order)]);

  /** @param {SubmitEvent} event */
  async function send(event) {
    event.preventDefault();
    if (busy) return;
    setBusy(true);
    setProblem(null);
    try {
      if (sheet instanceof File) upload.id ||= (await addJobFile(sheet)).id;
      go(jobLink((await startJob({ ...toSend(order, upload.id), job_id })).id));
    } catch (error) {
      setProblem(problemOf(error));
    }
    setBusy(false);
  }
  return { send, busy, problem };
}
