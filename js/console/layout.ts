// What surrounds every page, and the headers that go with it.
import { createHash } from 'node:crypto';
import { raw } from 'hono/html';
import { address, type Content, html, time } from './markup.js';
import type { Operator } from './options.js';
import { STYLE } from './style.js';

const SECTIONS = { overview: 'Overview', 'dead-letters': 'Dead letters', jobs: 'Find a job' };

export interface ConsolePage {
  readonly title: string;
  readonly content: Content;
  /** Replaces the title in the page's `<h1>`. */
  readonly heading?: Content;
  readonly actions?: Content;
  readonly section?: keyof typeof SECTIONS;
  readonly status?: number;
  readonly refreshSeconds?: number | undefined;
}

/** No script runs, and nothing is fetched: the style and the icon are in the page. */
const POLICY = [
  "default-src 'none'",
  `style-src 'sha256-${createHash('sha256').update(STYLE).digest('base64')}'`,
  'img-src data:',
  "form-action 'self'",
  "base-uri 'none'",
  "frame-ancestors 'none'",
].join('; ');

const HEADERS = {
  'content-security-policy': POLICY,
  'cache-control': 'no-store',
  'cross-origin-opener-policy': 'same-origin',
  'cross-origin-resource-policy': 'same-origin',
  // Under `no-referrer` a browser would send the console's own forms with `Origin: null`.
  'referrer-policy': 'same-origin',
  'x-content-type-options': 'nosniff',
  'x-frame-options': 'DENY',
};

export function respond(body: string | Buffer | null, status: number, headers: object): Response {
  return new Response(body, { status, headers: { ...HEADERS, ...headers } });
}

export function redirect(location: string, headers: object = {}): Response {
  return respond(null, 303, { location, ...headers });
}

const ICON =
  '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 20 20" width="20" height="20" aria-hidden="true">' +
  '<rect width="20" height="20" rx="5" fill="#2f62dc"/>' +
  '<path d="M5.5 6v8M9 6v8M12.5 7l3 3-3 3" fill="none" stroke="#fff" stroke-width="1.8" stroke-linecap="round" stroke-linejoin="round"/></svg>';

/** Without an operator, as for a refusal, the page has no navigation. */
export function render(page: ConsolePage, operator?: Operator): Response {
  const links = Object.entries(SECTIONS).map(
    ([name, label]) =>
      html`<a href="${address(name)}" ${name === page.section && html`aria-current="page"`}>${label}</a>`,
  );
  const document = html`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
${page.refreshSeconds && html`<meta http-equiv="refresh" content="${page.refreshSeconds}">`}
<title>${page.title} · queue-contract</title>
<link rel="icon" href="data:image/svg+xml,${encodeURIComponent(ICON)}">
<style>${raw(STYLE)}</style>
</head>
<body>
<a class="skip" href="#content">Skip to the content</a>
<header class="top"><div>
<span class="brand">${raw(ICON)} queue-contract</span>
${
  operator &&
  html`<nav aria-label="Sections">${links}</nav>
<span class="who"><bdi>${operator.name}</bdi>${!operator.act && ' · read-only'}</span>`
}
</div></header>
<main id="content" tabindex="-1">
<div class="heading"><h1>${page.heading ?? page.title}</h1><div class="row">${page.actions}</div></div>
${page.content}
</main>
<footer>As of ${time(new Date())}</footer>
</body>
</html>`;
  return respond(String(document), page.status ?? 200, {
    'content-type': 'text/html; charset=utf-8',
  });
}
