import { html } from "/static/vendor/preact.js";

const PATHS = {
  check: "M3 8.5l3.5 3.5L13 4.5",
  cross: "M4 4l8 8M12 4l-8 8",
  pause: "M5.5 4v8M10.5 4v8",
  dash: "M4 8h8",
  dots: "M3.5 8h.1M8 8h.1M12.5 8h.1",
  warning: "M8 2l6.5 11.5h-13zM8 6.5v3M8 11.5v.1",
  info: "M8 1.5a6.5 6.5 0 1 0 .01 0zM8 7.5V11M8 5v.1",
  spinner: "M8 2a6 6 0 1 1-6 6",
  send: "M8 13V3M3.5 7.5L8 3l4.5 4.5",
  stop: "M4 4h8v8H4z",
  plus: "M8 3v10M3 8h10",
  list: "M3 4h.1M3 8h.1M3 12h.1M6.5 4H13M6.5 8H13M6.5 12H13",
  target: "M8 2.5a5.5 5.5 0 1 0 .01 0zM8 7a1 1 0 1 0 .01 0z",
  play: "M5 3l8 5-8 5z",
  ring: "M8 3a5 5 0 1 0 .01 0z",
  turn: "M5.5 2.5l-3 3 3 3M2.5 5.5H10a3.75 3.75 0 0 1 0 7.5H6",
  clip: "M13 7.5l-5 5a3.2 3.2 0 0 1-4.5-4.5L9 2.7a2.1 2.1 0 0 1 3 3L6.7 11a1 1 0 0 1-1.5-1.5L10 4.8",
  save: "M8 2.5v8M4.5 7L8 10.5 11.5 7M3 13.5h10",
  sliders: "M2 5h12M2 11h12M6 3v4M10.5 9v4",
  microphone: "M6 3.5a2 2 0 0 1 4 0v4a2 2 0 0 1-4 0zM3.5 7.5a4.5 4.5 0 0 0 9 0M8 12v2.5",
  speech: "M2.5 3h11v8H7l-3 2.5V11H2.5z",
};

/** @typedef {keyof typeof PATHS} IconName */

/** Decoration: words beside it carry the meaning. @param {{name: IconName}} props */
export const Icon = ({ name }) => html`
  <svg class="icon icon-${name}" viewBox="0 0 16 16" aria-hidden="true">
    <path d=${PATHS[name]} />
  </svg>
`;
