import { createHmac, timingSafeEqual } from 'node:crypto';
import { createServer } from 'node:http';
import { userReminder } from 'queue-contract';
import { createProducer, guardWebhook } from 'queue-contract/producer';
import { insertEvent, inTransaction } from './records.mjs';

/** Only ids cross the queue. The event's other fields are dropped here. */
const toCommand = ({ id, reminder }) => ({
  event_id: id,
  reminder_id: reminder.id,
  user_id: reminder.user,
  template_id: reminder.template,
  template_version: reminder.template_version,
  attachment_ids: reminder.attachments,
});

export function createWebhookServer({ db, outbox, secret, onAudit }) {
  const producer = createProducer({ contract: userReminder, transport: outbox, onAudit });

  function verify(body, headers) {
    const expected = createHmac('sha256', secret).update(body).digest();
    return timingSafeEqual(expected, Buffer.from(headers.get('x-signature') ?? '', 'hex'));
  }

  return createServer(async (request, response) => {
    try {
      const options = { contract: userReminder, verify, toCommand, onAudit };
      const result = await guardWebhook(request, options);
      if (!result.ok) return response.writeHead(result.status, result.headers).end(result.body);
      // Answer 202 only once both are committed, so that the sender retries otherwise.
      await inTransaction(db, async (transaction) => {
        await insertEvent(transaction, result.command.event_id);
        await producer.publish(result.command, { transaction });
      });
      response.writeHead(202).end();
    } catch (error) {
      console.error(error);
      response.writeHead(503).end();
    }
  });
}
