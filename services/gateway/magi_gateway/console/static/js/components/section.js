import { html, useId } from "/static/vendor/preact.js";

/** A card with a heading. @param {{title: string, aside?: Children, children: Children}} props */
export function Section({ title, aside, children }) {
  const id = useId();
  return html`
    <section class="titled card" aria-labelledby=${id}>
      <div class="row spread">
        <h2 id=${id}>${title}</h2>
        ${aside}
      </div>
      ${children}
    </section>
  `;
}
