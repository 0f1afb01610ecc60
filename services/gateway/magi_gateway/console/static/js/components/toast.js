import { html } from "/static/vendor/preact.js";
import { failure, success } from "../state/notices.js";
import { words } from "../i18n/language.js";
import { Callout, Failure } from "./messages.js";
import { TalkStatus } from "./voice.js";

/** What floats above every page: the voice, and how the last action went. */
export const Toast = () => html`
  <div class="toast" aria-live="polite">
    <${TalkStatus} />
    ${
      failure.value
        ? html`
            <${Failure} problem=${failure.value}>
              <button onClick=${() => (failure.value = null)}>${words.value.dismiss}</button>
            <//>
          `
        : success.value && html`<${Callout} title=${success.value} />`
    }
  </div>
`;
