import { html, useLayoutEffect } from "/static/vendor/preact.js";
import { key, keyRefused } from "../api/key.js";
import { useTitle } from "../components/hooks.js";
import { Callout } from "../components/messages.js";
import { leave } from "../state/conversation.js";
import { words } from "../i18n/language.js";

// Anything else could not go in a header.
const PRINTABLE_ASCII = " *[!-~]+ *";

export function SignInPage() {
  const t = words.value.signIn;
  useTitle(t.title);
  // The next key may be another owner's.
  useLayoutEffect(leave, []);

  /** @param {On<HTMLFormElement>} event */
  function submit(event) {
    event.preventDefault();
    keyRefused.value = false;
    key.value = String(new FormData(event.currentTarget).get("key")).trim();
  }

  return html`
    <form class="sign-in card" onSubmit=${submit}>
      <h1>${t.title}</h1>
      <p class="muted">${t.lead}</p>
      ${keyRefused.value && html`<${Callout} tone="caution" role="alert" title=${t.refused} />`}
      <label class="field">
        <span>${t.key}</span>
        <input type="password" name="key" pattern=${PRINTABLE_ASCII} required autofocus />
      </label>
      <button class="primary">${t.title}</button>
    </form>
  `;
}
