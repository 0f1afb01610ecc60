// The front page of `magi up --demo`. It offers recordings, and no way to ask.

import { html, useLayoutEffect } from "/static/vendor/preact.js";
import { listCases } from "../api/cases.js";
import { CaseList } from "../components/case-list.js";
import { usePages, useTitle } from "../components/hooks.js";
import { Panel } from "../components/panel.js";
import { leave } from "../state/conversation.js";
import { COUNCIL } from "../model/turn.js";
import { words } from "../i18n/language.js";

export function DemoPage() {
  const t = words.value;
  const list = usePages(listCases, {});
  useTitle();
  useLayoutEffect(leave, []);
  return html`
    <div class="welcome">
      <${Panel} plates=${COUNCIL.map((seat) => ({ ...seat, text: t.demo.label }))} />
      <h1>${t.demo.title}</h1>
      <${CaseList} list=${list} empty=${t.history.noMatch} />
    </div>
  `;
}
