// A Cloudflare Worker that guards a webhook, and publishes what passes over HTTP.
import { weeklyDigest as contract } from 'queue-contract';
import { createProducer, guardWebhook, httpTransport } from 'queue-contract/producer';

// At the top level, as people write it: workerd allows no I/O, timer or random value here.
const transport = httpTransport({
  url: 'https://queue.example/publish',
  apiKey: 'key',
  concurrency: 2,
});
const producer = createProducer({ contract, transport, retry: { baseMs: 1, maxMs: 5 } });

export default {
  async fetch(request) {
    const result = await guardWebhook(request, {
      contract,
      verify: (body, headers) => headers.get('x-signature') === body.toString('base64'),
    });
    if (!result.ok) return new Response(result.body, result);
    return Response.json(await producer.publish(result.command), { status: 202 });
  },
};
