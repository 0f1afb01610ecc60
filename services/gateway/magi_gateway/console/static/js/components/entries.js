// What an agent said and did, in order.

import { html, useLayoutEffect, useRef, useState } from "/static/vendor/preact.js";
import { isOpen } from "../model/turn.js";
import { caseLink } from "../state/route.js";
import { isDemo } from "../state/server.js";
import { count, named, words } from "../i18n/language.js";
import { Arguments } from "./arguments.js";
import { Badge } from "./badge.js";
import { Fold } from "./fold.js";
import { Markdown } from "./markdown.js";

const AT_FIRST = 50;

/** A box of limited height. It keeps to its end as it grows, unless the reader scrolls up. @param {{live: boolean, label: string, children: Children}} props */
export function Stream({ live, label, children }) {
  const box = useRef(/** @type {HTMLElement | null} */ (null));
  const atEnd = useRef(true);
  useLayoutEffect(() => {
    if (live && atEnd.current) box.current?.scrollTo(0, box.current.scrollHeight);
  });
  /** @param {On<HTMLElement>} event */
  const scrolled = ({ currentTarget: { scrollHeight, scrollTop, clientHeight } }) => {
    atEnd.current = scrollHeight - scrollTop - clientHeight < 24;
  };
  return html`
    <div
      class="stream"
      ref=${box}
      role="group"
      aria-label=${label}
      tabindex="0"
      onScroll=${scrolled}
    >
      ${children}
    </div>
  `;
}

/** Of a long task, only the last are drawn until more are asked for. @param {{entries: Entry[], turn: Turn, live?: boolean}} props */
export function Entries({ entries, turn, live = false }) {
  const [most, setMost] = useState(AT_FIRST);
  const hidden = Math.max(entries.length - most, 0);
  return html`
    <div class="entries">
      ${
        hidden > 0 &&
        html`<button class="quiet" onClick=${() => setMost(most * 4)}>
          ${words.value.seat.earlier(count(hidden))}
        </button>`
      }
      ${entries.slice(hidden).map((entry, index) => {
        const latest = live && entry === entries.at(-1);
        return html`<${EntryView}
          key=${hidden + index}
          entry=${entry}
          turn=${turn}
          live=${latest}
        />`;
      })}
    </div>
  `;
}

/** @param {{entry: Entry, turn: Turn, live: boolean}} props */
function EntryView({ entry, turn, live }) {
  const t = words.value.seat;
  switch (entry.kind) {
    case "thinking":
      return html`<${Markdown} text=${entry.text} />`;
    case "reasoning":
      return html`<${Fold} title=${t.reasoning} open=${live}
        ><${Markdown} text=${entry.text}
      /><//>`;
    case "tool":
      return html`<${ToolUse} call=${entry} turn=${turn} />`;
    default:
      return html`
        <p class="aside verbatim" data-kind=${entry.kind}>
          <b>${entry.by ? t.messageFrom(entry.by) : t.asides[entry.kind]}</b>${entry.text}
        </p>
      `;
  }
}

/** @param {{call: ToolCall, turn: Turn}} props */
function ToolUse({ call, turn }) {
  const t = words.value;
  const reply = call.askId ? turn.replies[call.askId] : undefined;
  const unfinished = !isOpen(turn) ? "cancelled" : call.askId && !reply ? "waiting" : "running";
  const state = call.state === "running" ? unfinished : call.state;
  const streamed = state === "running" && call.output.trimEnd().split("\n").at(-1);
  const gist = streamed || Object.values(call.input).find((value) => typeof value === "string");
  const title = html`
    <code>${call.tool}</code><span class="gist">${gist && String(gist).slice(0, 120)}</span>
    <${Badge} keyword=${state}>${named(t.tool.states, state)}<//>
  `;
  return html`
    <${Fold} look="call" title=${title}>
      <${Arguments} input=${call.input} />
      ${reply && html`<p class="verbatim">${told(reply)}</p>`}
      ${call.linkedId && !isDemo.value && html`<a href=${caseLink(call.linkedId)}>${t.tool.linked}</a>`}
      ${call.output && html`<pre class="output" tabindex="0">${call.output}</pre>`}
    <//>
  `;
}

/** @param {Reply} reply */
function told({ by, approved, reason }) {
  const t = words.value.tool;
  const how = approved === undefined ? t.answeredBy : approved ? t.approvedBy : t.deniedBy;
  return [how(by), reason].filter(Boolean).join(": ");
}
