import { userReminder } from 'queue-contract';
import { createConsumer, TerminalError } from 'queue-contract/consumer';
import { sendMail } from './provider.mjs';
import { findAttachments, findTemplate, findUser, insertDelivery } from './records.mjs';

/** The provider remembers a key for 24 hours. Until shortly before then, retrying is safe. */
const ifUncertain = { retryWithinMs: 23 * 60 * 60 * 1000 };

/** Worker options. The rate is what the provider allows; a 429 pauses the consumer. */
export const POOL = { concurrency: 4, rateLimit: { max: 10, perMs: 1000 } };

/**
 * The contract's idempotency key is the event id, so each event is claimed once. `options` are
 * createConsumer's.
 */
export function createReminderSender({ db, store, providerUrl, ...options }) {
  return createConsumer({
    name: 'reminder-sender',
    contract: userReminder,
    store,
    ...options,
    async handler(job, ctx) {
      const user = await findUser(db, job.user_id);
      if (!user) return { skipped: 'NO_USER' };

      // "The latest" is decided once, so that every attempt under one key sends the same mail.
      const latest = async () => (await loadTemplate(db, job.template_id)).version;
      const version = job.template_version ?? (await ctx.once('version', latest, { ifUncertain }));
      const template = await loadTemplate(db, job.template_id, version);
      const attachments = await loadAttachments(db, job.user_id, job.attachment_ids);

      const mail = compose(user, template, attachments);
      const send = (key) => sendMail(providerUrl, mail, { key, signal: ctx.signal });
      const providerId = await ctx.once('send', send, { ifUncertain });

      // This row and the job's completion commit together, or neither does.
      return ctx.transaction(async (transaction) => {
        await insertDelivery(transaction, job, { version, providerId });
        return { providerId };
      });
    },
  });
}

/** Retrying will not help with a missing template. Restore it, then redrive the dead letter. */
async function loadTemplate(db, id, version) {
  const template = await findTemplate(db, id, version);
  if (!template) throw new TerminalError('TEMPLATE_GONE');
  return template;
}

async function loadAttachments(db, userId, ids = []) {
  const attachments = await findAttachments(db, userId, ids);
  if (attachments.length < new Set(ids).size) throw new TerminalError('ATTACHMENT_GONE');
  return attachments;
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
