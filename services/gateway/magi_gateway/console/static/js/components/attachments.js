// The files that go with a question, before it is sent and after.

import { html } from "/static/vendor/preact.js";
import { getAttachment } from "../api/cases.js";
import { draft, supplies, uploading, write } from "../state/draft.js";
import { bytes, words } from "../i18n/language.js";
import { Action } from "./action.js";
import { save } from "./export.js";
import { Icon } from "./icon.js";

/** @param {{mode: string}} props */
export function DraftFiles({ mode }) {
  const { attachments } = draft.value;
  const t = words.value.composer;
  const chips = [
    ...attachments.map((attachment, index) => {
      const drop = () => write({ attachments: attachments.toSpliced(index, 1) });
      const { name = t.attachment(index + 1), size } = attachment;
      return html`<${Chip} name=${name} size=${size} onRemove=${drop} />`;
    }),
    ...(mode === "task" ? supplies.value : []).map(({ name, size }, index) => {
      const drop = () => (supplies.value = supplies.value.toSpliced(index, 1));
      return html`<${Chip} name=${name} size=${size} onRemove=${drop} />`;
    }),
    ...uploading.value.map(({ name, size }) => html`<${Chip} name=${name} size=${size} />`),
  ];
  return (
    chips.length > 0 &&
    html`<ul class="chips" aria-live="polite">
      ${chips}
    </ul>`
  );
}

/** One that cannot be removed is still on its way. @param {{name: string, size?: number, onRemove?: () => void}} props */
const Chip = ({ name, size, onRemove }) => html`
  <li>
    <${Icon} name=${onRemove ? "clip" : "spinner"} /><bdi>${name}</bdi>
    ${size !== undefined && html`<small class="muted">${bytes(size)}</small>`}
    ${
      onRemove &&
      html`
        <button
          type="button"
          class="quiet"
          aria-label=${words.value.composer.remove(name)}
          onClick=${onRemove}
        >
          <${Icon} name="cross" />
        </button>
      `
    }
  </li>
`;

/** @param {{ids: string[]}} props */
export const Attachments = ({ ids }) => html`
  <div class="row">
    ${ids.map((id, index) => {
      const label = words.value.composer.attachment(index + 1);
      return html`<${Action} icon="clip" label=${label} run=${() => fetchAndSave(id)} />`;
    })}
  </div>
`;

/** @param {string} id */
async function fetchAndSave(id) {
  const response = await getAttachment(id);
  const name = response.headers
    .get("Content-Disposition")
    ?.match(/filename\*=utf-8''([^;]+)/i)?.[1];
  save(await response.blob(), name ? decodeURIComponent(name) : id);
}
