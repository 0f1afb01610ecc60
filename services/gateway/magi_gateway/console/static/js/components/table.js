import { html } from "/static/vendor/preact.js";

/** Figures, with a heading to each row. One that is too wide scrolls by itself. @param {{title: string, headings: string[], rows: Children[][]}} props */
export const Table = ({ title, headings: [corner, ...headings], rows }) => html`
  <div class="figures" role="group" aria-label=${title} tabindex="0">
    <table>
      <thead>
        <tr>
          ${corner ? html`<th scope="col">${corner}</th>` : html`<td />`}
          ${headings.map((heading) => html`<th scope="col">${heading}</th>`)}
        </tr>
      </thead>
      <tbody>
        ${rows.map(
          ([name, ...cells]) => html`
            <tr>
              <th scope="row" dir="auto">${name}</th>
              ${cells.map((cell) => html`<td>${cell}</td>`)}
            </tr>
          `,
        )}
      </tbody>
    </table>
  </div>
`;
