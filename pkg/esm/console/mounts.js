import { getRequestListener } from '@hono/node-server';
export function nodeHandler(handle) {
    return (incoming, outgoing, native = incoming) => {
        const parsedForm = incoming.readableEnded ? native.body : undefined;
        const listener = getRequestListener((request) => handle(request, { native, parsedForm }), {
            // It would otherwise replace the application's global Request and Response.
            overrideGlobalObjects: false,
        });
        return listener(incoming, outgoing);
    };
}
export function fastifyPlugin(handle) {
    const serve = nodeHandler(handle);
    return async (instance) => {
        const fastify = instance;
        // The console reads its own forms. Fastify keeps this change within the plugin.
        fastify.removeAllContentTypeParsers();
        fastify.addContentTypeParser('*', async () => undefined);
        fastify.all('/', (request, reply) => {
            reply.hijack();
            return serve(request.raw, reply.raw, request);
        });
    };
}
