// The frame around every page, and which page an address means.

import { html, useEffect, useRef } from "/static/vendor/preact.js";
import { ConversationPage } from "./pages/conversation.js";
import { DemoPage } from "./pages/demo.js";
import { HistoryPage } from "./pages/history.js";
import { SettingsPage } from "./pages/settings.js";
import { SignInPage } from "./pages/sign-in.js";
import { WelcomePage } from "./pages/welcome.js";
import { Toast } from "./parts/action.js";
import { Header } from "./parts/header.js";
import { Callout, Failure, Loading } from "./parts/messages.js";
import { route } from "./state/route.js";
import { admitted, isDemo, loadServer, server, serverProblem } from "./state/server.js";
import { words } from "./words/language.js";

export function App() {
  const { page } = route.value;
  const main = useRef(/** @type {HTMLElement | null} */ (null));
  useEffect(() => {
    if (page !== "cases") scrollTo(0, 0);
  }, [page]);
  return html`
    <button class="skip" onClick=${() => main.current?.focus()}>${words.value.skip}</button>
    <${Header} />
    <main ref=${main} tabindex="-1"><${Page} /></main>
    <${Toast} />
  `;
}

function Page() {
  const problem = serverProblem.value;
  if (problem) return html`<${Failure} problem=${problem} onRetry=${loadServer} />`;
  if (!server.value) return html`<${Loading} />`;
  if (!admitted.value) return html`<${SignInPage} />`;

  const { page, id, query } = route.value;
  if (page === "") return html`<${isDemo.value ? DemoPage : WelcomePage} />`;
  if (page === "cases" && id) return html`<${ConversationPage} id=${id} />`;
  if (page === "history") return html`<${HistoryPage} filters=${query} />`;
  if (page === "settings" && !isDemo.value) return html`<${SettingsPage} />`;
  return html`<${Callout} title=${words.value.noSuchPage} />`;
}
