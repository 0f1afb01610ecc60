// The material to judge: pasted or dropped.

import { html, useEffect, useState } from "/static/vendor/preact.js";
import { compose, write } from "../state/draft.js";
import { words } from "../i18n/language.js";

/** @param {{text: string}} props */
export function ContextBox({ text }) {
  const t = words.value.composer;
  useEffect(() => {
    if (!text) document.getElementById("context")?.focus();
  }, []);
  return html`
    <div class="context">
      <div class="row">
        <label class="eyebrow" for="context">${t.context}</label>
        <button type="button" class="quiet end" onClick=${() => compose({ context: null })}>
          ${t.removeContext}
        </button>
      </div>
      <textarea
        id="context"
        rows="4"
        spellcheck=${false}
        placeholder=${t.contextHint}
        value=${text}
        onInput=${(/** @type {On<HTMLTextAreaElement>} */ event) => write({ context: event.currentTarget.value })}
      />
    </div>
  `;
}

/** Take files dropped anywhere on the page, and say whether one is over it. @param {(files: File[]) => void} onFiles */
export function useFileDrop(onFiles) {
  const [dragging, setDragging] = useState(false);
  useEffect(() => {
    /** @param {DragEvent} event */
    function handle(event) {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      setDragging(event.type === "dragover");
      if (event.type === "drop") onFiles([...event.dataTransfer.files]);
    }
    const listening = new AbortController();
    for (const type of /** @type {const} */ (["dragover", "dragleave", "drop"])) {
      addEventListener(type, handle, { signal: listening.signal });
    }
    return () => listening.abort();
  }, []);
  return dragging;
}
