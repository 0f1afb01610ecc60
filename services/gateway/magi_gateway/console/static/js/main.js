import { effect, html, render } from "/static/vendor/preact.js";
import { App } from "./app.js";
import { keepFocus } from "./focus.js";
import { watchInbox } from "./state/inbox.js";
import { watchPauses } from "./state/pauses.js";
import { followAddress } from "./state/route.js";
import { connect } from "./state/server.js";
import { language } from "./i18n/language.js";

effect(() => {
  document.documentElement.lang = language.value;
});
followAddress();
connect();
watchInbox();
watchPauses();
keepFocus();
render(html`<${App} />`, document.body);
