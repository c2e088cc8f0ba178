// Keeps other sites from acting, or reading a page, with the operator's cookies.
import { PageRefusal } from './refusal.js';

/**
 * Reads are checked as well as forms, since the application around the console may answer every
 * origin with CORS headers. A link from elsewhere, such as from an alert, may open a page.
 */
export function refuseCrossSite({ method, headers, url }: Request, ownOrigin?: string): void {
  const isRead = method === 'GET' || method === 'HEAD';
  const site = headers.get('sec-fetch-site');
  if (site !== null) {
    const opensPage = isRead && headers.get('sec-fetch-dest') === 'document';
    if (site === 'same-origin' || opensPage) return;
    throw new PageRefusal(403, 'This request came from another site.');
  }
  // Fall back on `Origin`, because browsers send `Sec-Fetch-Site` only over HTTPS or to loopback.
  const origin = headers.get('origin');
  if (origin === null ? isRead : isOwn(origin, url, ownOrigin)) return;
  throw new PageRefusal(
    403,
    "This request does not come from the console's own origin. If a proxy changes the Host header, give createConsole the `origin` that the browser sees.",
  );
}

function isOwn(origin: string, url: string, ownOrigin: string | undefined): boolean {
  if (ownOrigin !== undefined) return origin === ownOrigin;
  // The scheme is not compared, because a proxy may have terminated TLS.
  return URL.canParse(origin) && new URL(origin).host === new URL(url).host;
}
