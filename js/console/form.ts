// Reads a posted form, whether or not a body parser got to it first.
import { MAX_OUTLINED_BYTES } from './body/outline.js';
import { PageRefusal } from './refusal.js';

/** Room for the largest body that can be edited, indented and percent-encoded. */
const MAX_FORM_BYTES = 8 * MAX_OUTLINED_BYTES;

export async function readForm(request: Request, parsed: unknown): Promise<URLSearchParams> {
  if (typeof parsed === 'string' || Buffer.isBuffer(parsed)) {
    return new URLSearchParams(parsed.toString());
  }
  if (parsed) return new URLSearchParams(Object.entries(parsed));
  if (request.bodyUsed) {
    throw new PageRefusal(
      500,
      'The server has read this form already. Give the console a clone of the request.',
    );
  }
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of request.body?.values({ preventCancel: true }) ?? []) {
    size += chunk.length;
    if (size > MAX_FORM_BYTES) throw new PageRefusal(413, 'A form may hold up to 8 MiB.');
    chunks.push(chunk);
  }
  return new URLSearchParams(Buffer.concat(chunks).toString());
}
