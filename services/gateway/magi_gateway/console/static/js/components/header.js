import { html } from "/static/vendor/preact.js";
import { turns } from "../state/conversation.js";
import { may } from "../state/me.js";
import { caseLink, route } from "../state/route.js";
import { admitted, socket, isDemo } from "../state/server.js";
import { waitingCount } from "../state/waiting.js";
import { count, language, named, words } from "../i18n/language.js";
import { Account } from "./account.js";
import { Icon } from "./icon.js";

const PAGES = ["inbox", "agents", "records", "history", "jobs", "trust", "audit", "settings"];
/** Any one of these scopes will do. The settings shape the user's questions, and nothing else. @type {Record<string, ("ask" | "read-all")[]>} */
const NEEDS = { jobs: ["ask", "read-all"], audit: ["read-all"], settings: ["ask"] };

/** @param {string} page */
const offered = (page) => NEEDS[page]?.some(may) ?? true;

export function Header() {
  const { otherLanguage: other } = words.value;
  return html`
    <header class="top">
      <div class="bar">
        <a class="brand" href="#/" aria-label="MAGI"
          ><img src="/static/icon.svg" alt="" /><span>MAGI</span></a
        >
        ${admitted.value && html`<${Pages} />`}
        <div class="row">
          <button class="quiet" lang=${other.code} onClick=${() => (language.value = other.code)}>
            ${other.name}
          </button>
          <${Account} />
        </div>
      </div>
      ${isDemo.value && html`<${ReplayBanner} />`}
      <div role="status">${socket.lost.value && html`<${LostBanner} />`}</div>
    </header>
  `;
}

function Pages() {
  const { nav, demo } = words.value;
  const last = isDemo.value ? null : turns.value.at(-1);
  const { page } = route.value;
  const asking = page === "" || page === "cases" ? "page" : undefined;
  return html`
    <nav aria-label=${nav.label}>
      ${
        may("ask") &&
        html`<a href=${last ? caseLink(last.id) : "#/"} aria-current=${asking}
          >${isDemo.value ? demo.label : nav.ask}</a
        >`
      }
      ${(isDemo.value ? ["history"] : PAGES.filter(offered)).map(
        (name) => html`
          <a href="#/${name}" aria-current=${name === page ? "page" : undefined}>
            ${named(nav, name)}${name === "inbox" && html`<${WaitingCount} />`}
          </a>
        `,
      )}
    </nav>
  `;
}

function WaitingCount() {
  const number = waitingCount.value;
  return number > 0 && html`<b class="count">${count(number)}</b>`;
}

function ReplayBanner() {
  const { label, banner } = words.value.demo;
  return html`
    <p class="banner" data-tone="caution">
      <strong><${Icon} name="play" />${label}</strong><span>${banner}</span>
    </p>
  `;
}

function LostBanner() {
  const { connection, retry } = words.value;
  return html`
    <p class="banner" data-tone="caution">
      <strong><${Icon} name="spinner" />${connection.lost}</strong>
      <span>${connection.nothingLost}</span>
      <button onClick=${() => socket.connect()}>${retry}</button>
    </p>
  `;
}
