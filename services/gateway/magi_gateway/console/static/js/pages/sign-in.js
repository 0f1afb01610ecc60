import { html, useLayoutEffect } from "/static/vendor/preact.js";
import { keyRefused } from "../api/key.js";
import { useTitle } from "../components/hooks.js";
import { Callout } from "../components/messages.js";
import { leave } from "../state/conversation.js";
import { sessionEnded, signInFailure, signInWith, signedOut } from "../state/me.js";
import { fail } from "../state/notices.js";
import { server, unlessShutOut } from "../state/server.js";
import { words } from "../i18n/language.js";

// Anything else could not go in a header.
const PRINTABLE_ASCII = " *[!-~]+ *";

/** @param {{page: string}} props The page that was asked for, where signing in will end. */
export function SignInPage({ page }) {
  const t = words.value.signIn;
  const url = server.value?.sign_in_url;
  useTitle(t.title);
  // The next person may be another owner.
  useLayoutEffect(leave, []);
  return html`
    <div class="sign-in card">
      <h1>${t.title}</h1>
      ${
        url
          ? html`
              <${WithProvider} url=${url} page=${page} />
              <details open=${keyRefused.value || undefined}>
                <summary>${t.useKey}</summary>
                <${WithKey} lead=${t.keyKept} />
              </details>
            `
          : html`<${WithKey} lead="${t.needsKey} ${t.keyKept}" primary />`
      }
    </div>
  `;
}

/** @param {{url: string, page: string}} props */
function WithProvider({ url, page }) {
  const t = words.value.signIn;
  const failure = Object.entries(t.failures).find(([why]) => why === signInFailure.value)?.[1];
  // Else the provider would answer at once with the same account.
  const afresh = signedOut.value || signInFailure.value === "no_access";
  const query = new URLSearchParams({ page, afresh: String(afresh) });
  return html`
    <p class="muted">${sessionEnded.value ? t.ended : t.lead}</p>
    ${failure && html`<${Callout} tone="caution" role="alert" title=${failure} />`}
    <a class="button primary" href="${url}?${query}">${t.withProvider}</a>
  `;
}

/** @param {{lead: string, primary?: boolean}} props */
function WithKey({ lead, primary }) {
  const t = words.value.signIn;

  /** @param {On<HTMLFormElement>} event */
  function submit(event) {
    event.preventDefault();
    const secret = String(new FormData(event.currentTarget).get("key")).trim();
    signInWith(secret).catch(unlessShutOut).catch(fail);
  }

  return html`
    <form onSubmit=${submit}>
      <p class="muted">${lead}</p>
      ${keyRefused.value && html`<${Callout} tone="caution" role="alert" title=${t.refused} />`}
      <label class="field">
        <span>${t.key}</span>
        <input
          type="password"
          name="key"
          pattern=${PRINTABLE_ASCII}
          required
          autofocus=${primary}
        />
      </label>
      <button class=${primary && "primary"}>${t.title}</button>
    </form>
  `;
}
