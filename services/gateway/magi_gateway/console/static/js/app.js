// The frame around every page, and which page an address means.

import { html, useEffect, useRef } from "/static/vendor/preact.js";
import { KINDS } from "./model/records.js";
import { AgentsPage } from "./pages/agents.js";
import { AuditPage } from "./pages/audit.js";
import { ConversationPage } from "./pages/conversation.js";
import { CouncilPage } from "./pages/council.js";
import { DemoPage } from "./pages/demo.js";
import { HistoryPage } from "./pages/history.js";
import { InboxPage } from "./pages/inbox.js";
import { JobPage } from "./pages/job.js";
import { JobsPage } from "./pages/jobs.js";
import { NewRecordPage, RecordPage } from "./pages/record.js";
import { RecordsPage } from "./pages/records.js";
import { SettingsPage } from "./pages/settings.js";
import { SignInPage } from "./pages/sign-in.js";
import { TrustPage } from "./pages/trust.js";
import { WelcomePage } from "./pages/welcome.js";
import { Header } from "./components/header.js";
import { Callout, Failure, Loading } from "./components/messages.js";
import { Toast } from "./components/toast.js";
import { may } from "./state/me.js";
import { go, route } from "./state/route.js";
import { admitted, isDemo, loadServer, server, serverProblem } from "./state/server.js";
import { words } from "./i18n/language.js";

export function App() {
  const { page, id, item } = route.value;
  const main = useRef(/** @type {HTMLElement | null} */ (null));
  useEffect(() => {
    // These two keep their own place.
    if (page !== "cases" && page !== "inbox") scrollTo(0, 0);
  }, [page, id, item]);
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

  const { page, id, item, query } = route.value;
  if (!admitted.value) return html`<${SignInPage} page=${location.hash} />`;
  if (page === "" && !may("ask"))
    return html`<${Forward} to=${may("approve") ? "#/inbox" : "#/history"} />`;
  if (page === "") return html`<${isDemo.value ? DemoPage : WelcomePage} />`;
  if (page === "cases" && id) return html`<${ConversationPage} id=${id} />`;
  if (page === "history") return html`<${HistoryPage} filters=${query} />`;
  if (isDemo.value) return html`<${NoSuchPage} />`;
  if (page === "inbox") return html`<${InboxPage} filters=${query} />`;
  if (page === "audit") return html`<${AuditPage} filters=${query} />`;
  if (page === "agents") return html`<${AgentsPage} chosen=${id} />`;
  if (page === "records")
    return html`<${Records} kind=${id || "inputs"} id=${item} filters=${query} />`;
  if (page === "jobs" && id) return html`<${JobPage} key=${id} id=${id} />`;
  if (page === "jobs") return html`<${JobsPage} filters=${query} />`;
  if (page === "trust" && id) return html`<${CouncilPage} key=${id} name=${id} tab=${item} />`;
  if (page === "trust") return html`<${TrustPage} />`;
  if (page === "settings") return html`<${SettingsPage} />`;
  return html`<${NoSuchPage} />`;
}

/** @param {{kind: string, id: string, filters: Record<string, string>}} props */
function Records({ kind, id, filters }) {
  if (!Object.hasOwn(KINDS, kind)) return html`<${NoSuchPage} />`;
  if (!id) return html`<${RecordsPage} key=${kind} kind=${kind} filters=${filters} />`;
  if (id === "new") return html`<${NewRecordPage} key=${kind} kind=${kind} />`;
  return html`<${RecordPage} key=${id} kind=${kind} id=${id} />`;
}

/** @param {{to: string}} props */
function Forward({ to }) {
  useEffect(() => go(to, "replaceState"), []);
  return null;
}

const NoSuchPage = () => html`<${Callout} title=${words.value.noSuchPage} />`;
