// A model's Markdown. Its HTML stays text, and it can load nothing.

import { DOMPurify, Marked } from "/static/vendor/markdown.js";
import { html, useMemo } from "/static/vendor/preact.js";

const marked = new Marked({
  breaks: true,
  // A tokenizer that matches nothing leaves its input to be escaped as text.
  tokenizer: { html: () => undefined, tag: () => undefined },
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

/** @param {string} text */
function toHtml(text) {
  const page = DOMPurify.sanitize(marked.parse(text, { async: false }), {
    ALLOWED_TAGS: TAGS.split(" "),
    ALLOWED_ATTR: ["href", "start"],
    ADD_URI_SAFE_ATTR: ["start"],
    ALLOWED_URI_REGEXP: /^(?:https?:\/\/|mailto:)/i,
  });
  return { __html: page };
}

DOMPurify.addHook("afterSanitizeAttributes", (node) => {
  const href = node.getAttribute("href");
  if (href) Object.assign(node, { target: "_blank", rel: "noopener noreferrer", title: href });
});

/** @param {{text: string}} props */
export const Markdown = ({ text }) =>
  useMemo(() => {
    try {
      return html`<div class="prose" dangerouslySetInnerHTML=${toHtml(text)} />`;
    } catch {
      // Deep enough nesting overflows the parser's stack.
      return html`<p class="verbatim">${text}</p>`;
    }
  }, [text]);
