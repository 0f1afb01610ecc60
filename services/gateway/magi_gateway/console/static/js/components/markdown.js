// A model's Markdown. Its HTML stays text, and it can load nothing.

import { cjkFriendly, DOMPurify, Marked } from "/static/vendor/markdown.js";
import { html, useMemo, useRef } from "/static/vendor/preact.js";
import { KINDS, kindOf } from "../model/records.js";
import { caseLink, recordLink } from "../state/route.js";

const PREFIXES = Object.values(KINDS).flatMap(({ prefix }) => prefix ?? []);
const CITED = String.raw`\b(?:${PREFIXES.join("|")})-[0-9A-F]{8}\b|\[case ([\w-]{1,64})\](?!\()`;
const [CITATION, LEADING_CITATION] = [new RegExp(CITED), new RegExp(`^(?:${CITED})`)];
const HOME = `${location.origin}/`;

/** Agents cite records by their ids, and rulings as `[case ID]`. @type {import("/static/vendor/markdown.js").TokenizerExtension} */
const citation = {
  name: "citation",
  level: "inline",
  start: (text) => text.match(CITATION)?.index,
  tokenizer(text) {
    const [raw, caseId] = LEADING_CITATION.exec(text) ?? [];
    if (!raw || this.lexer.state.inLink) return;
    const href = HOME + (caseId ? caseLink(caseId) : recordLink(kindOf(raw), raw));
    return { type: "link", raw, href, text: raw, tokens: [{ type: "text", raw, text: raw }] };
  },
};

const AS_TYPED = /^(?:~(?!~)|__\w+__|\\\\(?=\w))/;

/** What CommonMark would swallow from `5*3*2`, `5~10`, `__init__` or `\\server`. @type {import("/static/vendor/markdown.js").TokenizerExtension} */
const literal = {
  name: "literal",
  level: "inline",
  tokenizer(text, before) {
    const inWord = /[A-Za-z0-9)\]/]/.test(before.at(-1)?.raw.at(-1) ?? "");
    const [raw] = (inWord && /^\*+/.exec(text)) || AS_TYPED.exec(text) || [];
    return raw ? { type: "text", raw, text: raw } : undefined;
  },
};

// By CommonMark's own rules, the stars in **「重要」**です would be left as they are.
const marked = new Marked(cjkFriendly(), {
  breaks: true,
  extensions: [citation, literal],
  // A tokenizer that matches nothing leaves its input to be escaped as text.
  tokenizer: { html: () => undefined, tag: () => undefined, def: () => undefined },
  renderer: {
    checkbox: ({ checked }) => (checked ? "☑ " : "☐ "),
    image(image) {
      const text = image.text || image.href;
      return this.link({ ...image, type: "link", tokens: [{ type: "text", raw: text, text }] });
    },
    // A model's headings are no part of the page's outline.
    heading({ tokens }) {
      return `<p><strong>${this.parser.parseInline(tokens)}</strong></p>`;
    },
  },
});

const TAGS = "p br hr a strong em del code pre blockquote ul ol li table thead tbody tr th td";

const SAFE = {
  ALLOWED_TAGS: TAGS.split(" "),
  ALLOWED_ATTR: ["href", "start"],
  ADD_URI_SAFE_ATTR: ["start"],
  ALLOWED_URI_REGEXP: /^(?:https?:\/\/|mailto:)/i,
};

DOMPurify.addHook("afterSanitizeAttributes", (node) => {
  const href = node.getAttribute("href");
  if (!href || href.startsWith(`${HOME}#/`)) return;
  Object.assign(node, { target: "_blank", rel: "noopener noreferrer", title: href });
});

/**
 * The text's blocks as safe HTML. Only new ones are sanitised, since a stream adds to its end.
 * @param {string} text
 * @param {Map<string, string>} known Safe HTML by unsafe, which is replaced by this text's.
 */
function toBlocks(text, known) {
  const before = new Map(known);
  known.clear();
  const blocks = marked.lexer(text).map((token) => marked.parser([token]));
  return blocks.filter(Boolean).map((block) => {
    const safe = before.get(block) ?? DOMPurify.sanitize(block, SAFE);
    known.set(block, safe);
    return safe;
  });
}

/** @param {{text: string}} props */
export function Markdown({ text }) {
  const known = useRef(new Map());
  return useMemo(() => {
    try {
      const blocks = toBlocks(text, known.current).map(
        (__html) => html`<div dangerouslySetInnerHTML=${{ __html }} />`,
      );
      return html`<div class="prose">${blocks}</div>`;
    } catch {
      // Deep enough nesting overflows the parser's stack.
      return html`<p class="verbatim">${text}</p>`;
    }
  }, [text]);
}
