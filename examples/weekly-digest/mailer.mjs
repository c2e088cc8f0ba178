import { weeklyDigest } from 'queue-contract';
import { createConsumer, RetryableError, TerminalError } from 'queue-contract/consumer';
import { findCustomer } from './customers.mjs';
import { renderDigest } from './render.mjs';

/**
 * The consumer decodes and claims each job before the handler runs, and records what the handler
 * returns before the worker acknowledges. `smtp` is a nodemailer transport, and `options` are
 * createConsumer's.
 */
export function createDigestMailer({ db, store, smtp, ...options }) {
  return createConsumer({
    name: 'digest-mailer',
    contract: weeklyDigest,
    store,
    ...options,
    async handler(job, ctx) {
      const customer = await findCustomer(db, job.customer_id);
      // They were erased while this command was queued, and its claim has recorded their id again.
      if (!customer) return store.erase(job.customer_id);
      if (!customer.active) return { skipped: 'INACTIVE' };

      // Data that has expired, or is another customer's, makes this job a dead letter.
      const digest = await store.payloads.get(job.digest_ref, { subject: job.customer_id });
      const mail = {
        from: 'digest@example.com',
        to: { name: customer.name, address: customer.email },
        ...renderDigest(customer, digest),
      };
      // SMTP has no idempotency key. If nobody knows whether the mail left, a person decides.
      return ctx.once('send', (key) => send(smtp, mail, key), { ifUncertain: 'review' });
    },
  });
}

async function send(smtp, mail, key) {
  try {
    // The key is also in the mail server's log, for whoever has to find out.
    const { messageId } = await smtp.sendMail({ ...mail, messageId: `<${key}@example.com>` });
    return { messageId };
  } catch (cause) {
    if (cause.command === 'RCPT TO' && cause.responseCode >= 500) {
      throw new TerminalError('ADDRESS_REJECTED', { cause });
    }
    // The server said no, or was never reached.
    if (cause.responseCode >= 400 || cause.syscall === 'connect' || cause.code === 'EDNS') {
      throw new RetryableError({ notPerformed: true, cause });
    }
    throw cause;
  }
}
