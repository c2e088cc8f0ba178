// Adapters for Node and Fastify servers. Each turns its server's request into a Fetch request.
import type { IncomingMessage, ServerResponse } from 'node:http';
import { getRequestListener } from '@hono/node-server';

/** What a server hands over beside the Fetch request. */
export interface Arrival {
  /** The framework's own request, for `authorize`. */
  readonly native: unknown;
  /** The form, if a body parser has read it already. */
  readonly parsedForm?: unknown;
}

export type Handle = (request: Request, arrival: Arrival) => Promise<Response>;

export function nodeHandler(handle: Handle) {
  return (incoming: IncomingMessage, outgoing: ServerResponse, native: object = incoming) => {
    const parsedForm = incoming.readableEnded ? (native as { body?: unknown }).body : undefined;
    const listener = getRequestListener((request) => handle(request, { native, parsedForm }), {
      // Hono's adapter would otherwise replace the application's global Request and Response.
      overrideGlobalObjects: false,
    });
    return listener(incoming, outgoing);
  };
}

/** The part of Fastify that the plugin uses. */
interface Fastify {
  removeAllContentTypeParsers(): void;
  addContentTypeParser(type: string, parse: () => Promise<undefined>): void;
  all(
    path: string,
    handler: (
      request: { raw: IncomingMessage },
      reply: { raw: ServerResponse; hijack(): void },
    ) => Promise<void>,
  ): void;
}

export function fastifyPlugin(handle: Handle) {
  const serve = nodeHandler(handle);
  return async (instance: unknown): Promise<void> => {
    const fastify = instance as Fastify;
    // The console reads its own forms. Fastify keeps this change within the plugin.
    fastify.removeAllContentTypeParsers();
    fastify.addContentTypeParser('*', async () => undefined);
    fastify.all('/', (request, reply) => {
      reply.hijack();
      return serve(request.raw, reply.raw, request);
    });
  };
}
