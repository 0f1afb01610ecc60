// A task's files: those that the user supplies, and those that it writes.

import { html, useState } from "/static/vendor/preact.js";
import { getFile, listFiles } from "../api/cases.js";
import { isOpen } from "../model/turn.js";
import { owner } from "../state/conversation.js";
import { mayControl } from "../state/permissions.js";
import { deliver, heldFor, hold } from "../state/supplies.js";
import { bytes, count, words } from "../i18n/language.js";
import { Action } from "./action.js";
import { save } from "./export.js";
import { FilePicker, typed } from "./fields.js";
import { useLoaded } from "./hooks.js";
import { Icon } from "./icon.js";
import { Failure } from "./messages.js";
import { Section } from "./plan.js";

const SHOWN = 12;
const VERSIONS_OFFERED = 50;

/** @param {{turn: Turn, writes: number}} props */
export function Files({ turn, writes }) {
  const t = words.value.task;
  const { id, status, pausing } = turn;
  const onTheirWay = heldFor(id).length;
  const listed = useLoaded(() => listFiles(id), [id, status, pausing, writes, onTheirWay]);
  const [sought, setSought] = useState("");
  const all = listed.value ?? [];
  const found = all.filter(({ path }) => path.toLowerCase().includes(sought.trim().toLowerCase()));

  /** @param {File[]} files */
  function add(files) {
    hold(id, files);
    deliver(id, files);
  }

  if (!isOpen(turn) && !all.length && !listed.problem) return null;
  const picker =
    isOpen(turn) &&
    mayControl(owner.value) &&
    html`<${FilePicker} label=${t.addFiles} onFiles=${add}>
      <${Icon} name=${onTheirWay ? "spinner" : "plus"} />
    <//>`;
  return html`
    <${Section} title=${t.files} aside=${picker}>
      ${listed.problem && html`<${Failure} problem=${listed.problem} onRetry=${listed.reload} />`}
      ${
        all.length > SHOWN &&
        html`<input
          type="search"
          aria-label=${t.findFile}
          placeholder=${t.findFile}
          onInput=${typed(setSought)}
        />`
      }
      <ul class="files">
        ${found.slice(0, SHOWN).map((file) => html`<${FileRow} key=${file.path} id=${id} file=${file} />`)}
      </ul>
      ${found.length > SHOWN && html`<small class="muted">${t.moreFiles(count(found.length - SHOWN))}</small>`}
      ${listed.value && !found.length && html`<small class="muted">${t.noFiles}</small>`}
    <//>
  `;
}

/** @param {{id: string, file: CaseFile}} props */
function FileRow({ id, file: { path, size, version: latest } }) {
  const [version, setVersion] = useState("");
  const run = async () => save(await getFile(id, path, version), path.replace(/.*\//, ""));
  const older = Array.from(
    { length: Math.min(latest - 1, VERSIONS_OFFERED) },
    (_, n) => latest - n - 1,
  );
  return html`
    <li>
      <${Action} look="quiet" icon="save" label=${path} run=${run} />
      ${
        older.length > 0 &&
        html`
          <select aria-label=${words.value.task.versionOf(path)} onChange=${typed(setVersion)}>
            <option value="">v${latest}</option>
            ${older.map((number) => html`<option key=${number} value=${number}>v${number}</option>`)}
          </select>
        `
      }
      <small class="muted">${!version && bytes(size)}</small>
    </li>
  `;
}
