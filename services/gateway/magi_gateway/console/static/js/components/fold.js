import { html, useState } from "/static/vendor/preact.js";

/** Its content is drawn, and so loaded, only while it is open. @param {{title: Children, look?: string, open?: boolean, children: Children}} props */
export function Fold({ title, look = "", open = false, children }) {
  const [opened, setOpened] = useState(open);
  /** @param {On<HTMLDetailsElement>} event */
  const toggled = (event) => setOpened(event.currentTarget.open);
  return html`
    <details class="fold ${look}" open=${open} onToggle=${toggled}>
      <summary>${title}</summary>
      ${opened && html`<div class="folded">${children}</div>`}
    </details>
  `;
}
