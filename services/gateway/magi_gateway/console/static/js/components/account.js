// Who is signed in, what that lets them do, and signing out.

import { html } from "/static/vendor/preact.js";
import { me, signOut } from "../state/me.js";
import { server } from "../state/server.js";
import { named, when, words } from "../i18n/language.js";
import { Action } from "./action.js";

export function Account() {
  const t = words.value.account;
  if (!me.value?.via) return null;
  const { name, owner, groups, scopes, expires } = me.value;
  const facts = [
    [t.name, name],
    [t.owner, owner],
    [t.groups, groups.join(", ")],
    [t.may, scopes.map((scope) => named(t.scopes, scope)).join(", ")],
    [t.until, expires && when(expires)],
  ].filter(([, value]) => value);
  const leave = () => signOut(Boolean(server.value?.sign_in_url));
  return html`
    <button class="quiet account" popovertarget="account">
      <span class="unseen">${t.signedInAs} </span><bdi>${name ?? owner}</bdi>
    </button>
    <dl id="account" class="card" popover>
      ${facts.map(
        ([label, value]) => html`
          <dt>${label}</dt>
          <dd dir="auto">${value}</dd>
        `,
      )}
    </dl>
    <${Action} look="quiet" label=${t.signOut} run=${leave} />
  `;
}
