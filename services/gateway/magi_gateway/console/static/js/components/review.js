// A code review: the diff with its findings in place, and all else folded away.

import { html, useMemo, useState } from "/static/vendor/preact.js";
import { getAttachment } from "../api/cases.js";
import { excerpt, placed, reviewedFiles } from "../model/review.js";
import { caseLink } from "../state/route.js";
import { isDemo } from "../state/server.js";
import { count, named, words } from "../i18n/language.js";
import { revealed } from "./arguments.js";
import { Fold } from "./fold.js";
import { useLoaded } from "./hooks.js";
import { Markdown } from "./markdown.js";
import { Callout, Failure, Loading } from "./messages.js";

const FIRST_FILES = 25;
const UNREAD = ["size", "budget", "failure"];
/** @type {Record<string, string>} */
const TONES = { high: "no", medium: "caution", "+": "yes", "-": "no" };

/** @param {{findings: Finding[], review: Review}} props */
export function ReviewView({ findings, review }) {
  const t = words.value.review;
  const { value: change, problem, reload } = useLoaded(() => changeOf(review), [review.change]);
  const files = useMemo(() => reviewedFiles(findings, change?.files ?? []), [findings, change]);
  const [whole, setWhole] = useState(false);
  const shown = files.filter((file, index) => whole || index < FIRST_FILES || file.findings.length);
  const unread = review.left_out.filter(({ reason }) => UNREAD.includes(reason));
  const skipped = review.left_out.filter(({ reason }) => !UNREAD.includes(reason));
  return html`
    <section class="review" aria-label=${t.title}>
      <header class="row">
        <h3>${t.findings(findings.length)}</h3>
        <span class="muted">${t.read(review.files_read)}</span>
        <code class="muted">${review.base.slice(0, 10)}..${review.head.slice(0, 10)}</code>
        ${review.previous && !isDemo.value && html`<a href=${caseLink(review.previous)}>${t.previous}</a>`}
      </header>
      ${unread.map((files) => html`<${Callout} tone="caution"><${LeftOutFiles} files=${files} /><//>`)}
      ${review.omitted > 0 && html`<${Callout} tone="caution">${t.omitted(review.omitted)}<//>`}
      ${problem && html`<${Failure} problem=${problem} onRetry=${reload} />`}
      ${change || problem ? shown.map((file) => html`<${FileView} key=${file.path} file=${file} />`) : html`<${Loading} />`}
      ${
        shown.length < files.length &&
        html`<button onClick=${() => setWhole(true)}>${t.allFiles(count(files.length))}</button>`
      }
      <${Apart} title=${t.fixed} findings=${review.fixed} />
      <${Apart} title=${t.dismissed} findings=${review.dismissed} />
      <${Apart} title=${t.unconfirmed} findings=${review.unconfirmed} />
      ${
        skipped.length > 0 &&
        html`<${Fold} title=${t.leftOut}
          >${skipped.map((files) => html`<${LeftOutFiles} files=${files} />`)}<//
        >`
      }
    </section>
  `;
}

/** A replay has no attachments. @param {Review} review @returns {Promise<Change>} */
const changeOf = async ({ change }) => (isDemo.value ? {} : (await getAttachment(change)).json());

/** @param {{file: ReviewedFile}} props */
function FileView({ file }) {
  const { path, old_path: oldPath, findings } = file;
  const title = html`
    <code>${revealed(oldPath ? `${oldPath} → ${path}` : path)}</code>
    ${findings.length > 0 && html`<small>${words.value.review.findings(findings.length)}</small>`}
  `;
  return html`<${Fold} look="changed-file" title=${title} open=${findings.length > 0}
    ><${Diff} file=${file}
  /><//>`;
}

/** @param {{file: ReviewedFile}} props */
function Diff({ file }) {
  const { lines, elsewhere } = useMemo(() => placed(file), [file]);
  const [whole, setWhole] = useState(false);
  const shown = useMemo(() => (whole ? lines : excerpt(lines)), [lines, whole]);
  return html`
    ${file.note && html`<p class="hunk">${file.note}</p>`}
    ${shown.map((line) => html`<${Line} line=${line} />`)}
    ${
      shown.length < lines.length &&
      html`<button class="quiet" onClick=${() => setWhole(true)}>
        ${words.value.review.allLines(count(lines.length))}
      </button>`
    }
    ${elsewhere.map((finding) => html`<${FindingCard} finding=${finding} quoting />`)}
  `;
}

/** @param {{line: DiffLine}} props */
const Line = ({ line }) => html`
  ${line.heading !== undefined && html`<p class="hunk">⋯ ${revealed(line.heading)}</p>`}
  <div class="diff-line" data-tone=${TONES[line.sign]} data-faulted=${line.faulted}>
    <span>${line.old}</span><span>${line.new}</span><span>${line.sign}</span>
    <code>${revealed(line.text)}</code>
  </div>
  ${line.findings.map((finding) => html`<${FindingCard} finding=${finding} />`)}
`;

/** Away from its lines, it quotes them. @param {{finding: Finding, quoting?: boolean}} props */
function FindingCard({ finding, quoting = false }) {
  const t = words.value.review;
  const { severity, seats, suggestion, note } = finding;
  const facts = [
    seats.length ? t.foundBy(seats.join(", ")) : t.detector,
    finding.confirmed_by && t.confirmedBy(finding.confirmed_by),
    finding.old_line != null && t.removed,
    finding.state !== "new" && named(t.states, finding.state),
    finding.id,
  ];
  return html`
    <div class="fault" data-tone=${TONES[severity] ?? "plain"}>
      <h4><span class="badge">${named(t.severities, severity)}</span> ${finding.title}</h4>
      ${
        quoting &&
        html`
          <code class="muted">${revealed(finding.path)}:${finding.line}</code>
          <pre data-tone="plain">${revealed(finding.quote)}</pre>
        `
      }
      <${Markdown} text=${finding.detail} />
      ${
        suggestion &&
        html`<small class="muted">${t.suggestion}</small>
          <pre data-tone="yes">${revealed(suggestion)}</pre>`
      }
      <small class="muted">${facts.filter(Boolean).join(" · ")}</small>
      ${note && html`<small class="verbatim">${note}</small>`}
    </div>
  `;
}

/** @param {{title: string, findings: Finding[]}} props */
const Apart = ({ title, findings }) =>
  findings.length > 0 &&
  html`
    <${Fold} title="${title} (${count(findings.length)})">
      ${findings.map((finding) => html`<${FindingCard} finding=${finding} quoting />`)}
    <//>
  `;

/** @param {{files: LeftOut}} props */
function LeftOutFiles({ files: { reason, count: all, paths } }) {
  const t = words.value.review;
  const listed = [
    ...paths.slice(0, FIRST_FILES),
    ...(all > Math.min(paths.length, FIRST_FILES) ? ["…"] : []),
  ];
  return html`<p>
    <b>${named(t.reasons, reason)} (${count(all)})</b> <code>${revealed(listed.join(", "))}</code>
  </p>`;
}
