import { createHmac, timingSafeEqual } from 'node:crypto';
import { createServer } from 'node:http';
import { userReminder } from 'queue-contract';
import { createProducer, guardWebhook } from 'queue-contract/producer';

/** Only ids cross the queue. The event's other fields are dropped here. */
const toCommand = ({ id, reminder }) => ({
  event_id: id,
  reminder_id: reminder.id,
  user_id: reminder.user,
  template_id: reminder.template,
  template_version: reminder.template_version,
  attachment_ids: reminder.attachments,
});

export function createWebhookServer({ transport, secret, onAudit }) {
  const producer = createProducer({ contract: userReminder, transport, onAudit });

  function verify(body, headers) {
    const expected = createHmac('sha256', secret).update(body).digest();
    return timingSafeEqual(expected, Buffer.from(headers.get('x-signature') ?? '', 'hex'));
  }

  return createServer(async (request, response) => {
    try {
      const options = { contract: userReminder, verify, toCommand, onAudit };
      const result = await guardWebhook(request, options);
      if (!result.ok) return response.writeHead(result.status, result.headers).end(result.body);
      // Answer 202 only once the broker has the command, so that the sender retries otherwise.
      await producer.publish(result.command);
      response.writeHead(202).end();
    } catch (error) {
      console.error(error);
      response.writeHead(503).end();
    }
  });
}
