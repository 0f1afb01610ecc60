// Labelled form controls.

import { html, useId } from "/static/vendor/preact.js";

// Safari ends a composition before the keydown of the Enter that ended it, and marks that key so.
const IME_KEY_CODE = 229;

/** Enter, but not with Shift or from an input method. @param {KeyboardEvent} event */
export const sends = (event) =>
  event.key === "Enter" && !event.shiftKey && !event.isComposing && event.keyCode !== IME_KEY_CODE;

/** @param {(value: string) => void} onValue */
export const typed = (onValue) => (/** @type {On<HTMLInputElement>} */ event) =>
  onValue(event.currentTarget.value);

/** @param {{label: string, wide?: boolean, children: Children}} props */
export const Field = ({ label, wide, children }) => html`
  <label class="field" data-wide=${wide}><span>${label}</span>${children}</label>
`;

/** @param {{label: string, options: Record<string, string>, value: string, onValue: (value: string) => void, disabled?: boolean}} props */
export const Choice = ({ label, options, value, onValue, disabled }) => html`
  <${Field} label=${label}>
    <select value=${value} disabled=${disabled} onChange=${typed(onValue)}>
      ${Object.entries(options).map(([option, text]) => html`<option value=${option}>${text}</option>`)}
    </select>
  <//>
`;

/** Radio buttons, drawn as one bar. @param {{label: string, options: {value: string, text: string, barred?: string | false}[], value: string, onValue: (value: string) => void}} props */
export function Switch({ label, options, value, onValue }) {
  const name = useId();
  return html`
    <div class="switch" role="radiogroup" aria-label=${label}>
      ${options.map(
        (option) => html`
          <label title=${option.barred || undefined}>
            <input
              type="radio"
              name=${name}
              checked=${option.value === value}
              disabled=${Boolean(option.barred)}
              onChange=${() => onValue(option.value)}
            />
            ${option.text}
          </label>
        `,
      )}
    </div>
  `;
}

/** @param {{label: string, onFiles: (files: File[]) => void, children?: Children}} props */
export function FilePicker({ label, onFiles, children }) {
  /** @param {On<HTMLInputElement>} event */
  function chosen({ currentTarget: input }) {
    onFiles([...(input.files ?? [])]);
    input.value = "";
  }
  return html`
    <label class="button quiet shrinks">
      ${children}<span>${label}</span>
      <input class="unseen" type="file" multiple onChange=${chosen} />
    </label>
  `;
}
