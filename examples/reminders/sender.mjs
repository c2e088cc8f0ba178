import { userReminder } from 'queue-contract';
import { createConsumer, TerminalError } from 'queue-contract/consumer';
import { sendMail } from './provider.mjs';
import { findAttachments, findTemplate, findUser, insertDelivery } from './records.mjs';

/** The provider remembers a key for 24 hours. Until shortly before then, trying again is safe. */
const ifUncertain = { retryWithinMs: 23 * 60 * 60 * 1000 };

/** The contract's idempotency key is the event id, so each event is claimed once. */
export function createReminderSender({ db, store, providerUrl, retry, onAudit }) {
  return createConsumer({
    name: 'reminder-sender',
    contract: userReminder,
    store,
    retry,
    onAudit,
    async handler(job, ctx) {
      const user = await findUser(db, job.user_id);
      if (!user) return { skipped: 'NO_USER' };

      // No retry brings these back. The job waits as a dead letter until someone does.
      const template = await findTemplate(db, job.template_id, job.template_version);
      if (!template) throw new TerminalError('TEMPLATE_GONE');
      const attachmentIds = [...new Set(job.attachment_ids)];
      const attachments = await findAttachments(db, job.user_id, attachmentIds);
      if (attachments.length < attachmentIds.length) throw new TerminalError('ATTACHMENT_GONE');

      const mail = compose(user, template, attachments);
      const send = async (key) => ({
        providerId: await sendMail(providerUrl, mail, { key, signal: ctx.signal }),
        templateVersion: template.version,
      });
      const sent = await ctx.once('send', send, { ifUncertain });

      // This row and the job's completion commit together, or neither does.
      return ctx.transaction(async (transaction) => {
        await insertDelivery(transaction, { eventId: job.event_id, userId: job.user_id, ...sent });
        return sent;
      });
    },
  });
}

function compose(user, template, attachments) {
  return {
    to: user.email,
    subject: template.subject,
    text: template.body.replaceAll('{name}', () => user.name),
    attachments: attachments.map(({ filename, content }) => ({
      filename,
      content: Buffer.from(content).toString('base64'),
    })),
  };
}
