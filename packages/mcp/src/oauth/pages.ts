/** The two pages of a sign-in. They have no script, and all that a client has said reaches them through `html`. */
import { createHash } from 'node:crypto';
import { isLoopback } from '../transports/guard.js';

const STYLE = `:root{color-scheme:light dark;font:16px/1.5 system-ui,sans-serif}
main{max-width:32rem;margin:8vh auto;padding:0 1.25rem;overflow-wrap:anywhere}
h1{font-size:1.4rem;line-height:1.25}dt,label{font-weight:600}dd{margin:0 0 .75rem}
input,button{box-sizing:border-box;min-height:44px;padding:0 1rem;border:1px solid gray;border-radius:8px;font:inherit}
input{width:100%;margin:.25rem 0 1rem}button{margin-right:.5rem;font-weight:600;cursor:pointer}
button:first-of-type{border-color:#0f766e;background:#0f766e;color:#fff}
.warning,[role=alert]{padding:.75rem 1rem;border-radius:8px;background:#fff3dc;color:#5c3200}
[role=alert]{background:#fdecea;color:#8f1c13}
@media (max-height:760px){:root{font-size:15px;line-height:1.35}main{margin:0 auto}h1,p,dl{margin:.6rem 0}input{font-size:16px}}`;

/** `form-action` is left out, since a browser would hold the redirect to the client against it. */
export const PAGE_HEADERS = {
  'content-type': 'text/html; charset=utf-8',
  'content-security-policy': `default-src 'none'; style-src 'sha256-${createHash('sha256').update(STYLE).digest('base64')}'; img-src data:; base-uri 'none'; frame-ancestors 'none'`,
  // With none at all, a browser would post the form with an Origin of null.
  'referrer-policy': 'same-origin',
  'x-content-type-options': 'nosniff',
  'cache-control': 'no-store',
};

export interface Page {
  status: number;
  markup: string;
}

interface Markup {
  markup: string;
}

const escaped = (text: string): string => text.replace(/[&<>"']/g, (sign) => `&#${sign.charCodeAt(0)};`);

function html(strings: TemplateStringsArray, ...values: (string | Markup | false | undefined)[]): Markup {
  const parts = values.map((value) => (typeof value === 'object' ? value.markup : escaped(value || '')));
  return { markup: String.raw({ raw: strings }, ...parts) };
}

function page(status: number, title: string, body: Markup): Page {
  const { markup } = html`<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<title>${title}</title><link rel="icon" href="data:,"><style>${{ markup: STYLE }}</style>
<main><h1>${title}</h1>${body}</main></html>`;
  return { status, markup };
}

export interface Consent {
  name: string;
  /** The address of the client's metadata, if it has one. Only its owner can have put the name there. */
  document?: string;
  redirectUri: string;
  origin: string;
}

export function consentPage(
  { name, document, redirectUri, origin }: Consent,
  sealed: string,
  problem?: string,
): Page {
  const { protocol, host, hostname, pathname, search } = new URL(redirectUri);
  const local = html`<br>That is a program on this computer, and any program here could give this name.`;
  const body = html`
<p class="warning">This grants a shell. The client can then run programs on <strong>${new URL(origin).host}</strong> as the server's user, within the server's limits.</p>
<dl>
<dt>The client calls itself</dt>
<dd><bdi>${name}</bdi><br>${document ? html`That name comes from <strong>${new URL(document).host}</strong>.` : 'Nobody has checked that name.'}</dd>
<dt>Its code for signing in goes to</dt>
<dd>${protocol}//<strong>${host}</strong>${pathname + search}${isLoopback(hostname) && local}</dd>
</dl>
<p>Go on only if you have just begun this yourself, and know that address.</p>
${problem && html`<p role="alert">${problem}</p>`}
<form method="post" action="/consent">
<input type="hidden" name="request" value="${sealed}">
<label for="token">The server's SHUCK_TOKEN</label>
<input id="token" type="password" name="token" autocomplete="current-password" required autofocus>
<button type="submit">Allow</button>
<button type="submit" name="deny" value="true" formnovalidate>Deny</button>
</form>`;
  return page(problem ? 403 : 200, 'Let this client use shuck?', body);
}

/** Anyone can register an address, so the person is never sent there unasked. */
export function failurePage(why: string, back?: URL): Page {
  const link = back && html`<p><a href="${back.href}">Go back to ${back.host}</a></p>`;
  return page(400, 'This sign-in cannot go on', html`<p role="alert">${why}.</p>${link}`);
}
