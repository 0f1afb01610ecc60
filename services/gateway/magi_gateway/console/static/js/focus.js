// When what has the focus is taken off the page, the keyboard goes on from where it was.

/** The focused element and its ancestors, each with what stood after it. @type {[Element, Element | null][]} */
let trail = [];

export function keepFocus() {
  addEventListener("focusin", () => {
    trail = [];
    for (let node = document.activeElement; node; node = node.parentElement)
      trail.push([node, node.nextElementSibling]);
  });
  new MutationObserver(recover).observe(document.body, { childList: true, subtree: true });
}

function recover() {
  const gone = trail.findLastIndex(([node]) => !node.isConnected);
  if (gone < 0 || document.activeElement !== document.body) return;
  const next = trail[gone]?.[1];
  // Never a button, or a second Enter would delete the next thing too.
  const near = next?.isConnected && next.matches("li, article") ? next : trail[gone + 1]?.[0];
  const heir = near?.closest("main") ? near : document.querySelector("main");
  if (!(heir instanceof HTMLElement)) return;
  if (heir.tabIndex < 0 && !heir.hasAttribute("tabindex")) {
    heir.tabIndex = -1;
    heir.addEventListener("blur", () => heir.removeAttribute("tabindex"), { once: true });
  }
  heir.focus({ preventScroll: true });
}
