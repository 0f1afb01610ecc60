// The files that go with a question, before it is sent and after.

import { html } from "/static/vendor/preact.js";
import { getAttachment, getAttachmentDetails } from "../api/cases.js";
import { draft, supplies, uploading, write } from "../state/draft.js";
import { bytes, words } from "../i18n/language.js";
import { Action } from "./action.js";
import { save } from "./export.js";
import { useLoaded } from "./hooks.js";
import { Icon } from "./icon.js";
import { Callout } from "./messages.js";

export function DraftFiles() {
  const { attachments } = draft.value;
  const chips = [
    ...attachments.map((attachment, index) => {
      const drop = () => write({ attachments: attachments.toSpliced(index, 1) });
      return html`<${AttachedChip}
        key=${attachment.id}
        attachment=${attachment}
        index=${index}
        onRemove=${drop}
      />`;
    }),
    ...supplies.value.map((file, index) => {
      const drop = () => (supplies.value = supplies.value.toSpliced(index, 1));
      const { name, size } = file;
      return (
        !uploading.value.includes(file) &&
        html`<${Chip} name=${name} size=${size} onRemove=${drop} />`
      );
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

/** A request has only ids. Until the server gives the name, a number stands for it. @param {Attachment} known @param {number} index */
function useDetails(known, index) {
  const load = async () => (known.name ? known : getAttachmentDetails(known.id));
  const { name, size } = useLoaded(load, [known.id]).value ?? known;
  return { name: name ?? words.value.composer.attachment(index + 1), size };
}

/** @param {{attachment: Attachment, index: number, onRemove: () => void}} props */
const AttachedChip = ({ attachment, index, onRemove }) =>
  html`<${Chip} ...${useDetails(attachment, index)} onRemove=${onRemove} />`;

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

/** @param {{losses: LostFile[], advice?: string, onDismiss: (name: string) => void}} props */
export const LostFiles = ({ losses, advice, onDismiss }) =>
  losses.map(
    ({ name, why }) => html`
      <${Callout} key=${name} tone="caution" role="alert" title=${name}>
        <p>${why ?? words.value.composer.files.lost}</p>
        ${advice && html`<p>${advice}</p>`}
        <div class="row">
          <button type="button" onClick=${() => onDismiss(name)}>${words.value.dismiss}</button>
        </div>
      <//>
    `,
  );

/** @param {{ids: string[]}} props */
export const Attachments = ({ ids }) => html`
  <div class="row attachments">
    ${ids.map((id, index) => html`<${Download} key=${id} id=${id} index=${index} />`)}
  </div>
`;

/** @param {{id: string, index: number}} props */
function Download({ id, index }) {
  const { name } = useDetails({ id }, index);
  const run = async () => save(await (await getAttachment(id)).blob(), name);
  return html`<${Action} icon="clip" label=${name} run=${run} />`;
}
