import { weeklyDigest } from 'queue-contract';
import { createConsumer, RetryableError, TerminalError } from 'queue-contract/consumer';
import { findCustomer, weeklyActivity } from './customers.mjs';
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
      // The customer was erased while this command was queued, and the claim stored their id again.
      if (!customer) return store.erase(job.customer_id);
      if (!customer.active) return { skipped: 'INACTIVE' };

      const digest = await loadDigest({ db, store }, job);
      const mail = {
        from: 'digest@example.com',
        to: { name: customer.name, address: customer.email },
        // The mail server logs this, for whoever has to find out what became of the job.
        messageId: `<${encodeURIComponent(job.job_id)}@example.com>`,
        ...renderDigest(customer, digest),
      };
      // SMTP has no idempotency key. If the send is uncertain, dead-letter the job for review.
      return ctx.once('send', () => send(smtp, mail), { ifUncertain: 'review' });
    },
  });
}

async function loadDigest({ db, store }, { digest_ref: ref, customer_id: subject }) {
  // A producer in another language has no store, and refers to the application's own table.
  const [, week] = /^activity:(.*)/.exec(ref) ?? [];
  if (week) return { week, ...(await weeklyActivity(db, week, subject))[0] };
  // Data that has expired, or is another customer's, makes this job a dead letter.
  return store.payloads.get(ref, { subject });
}

async function send(smtp, mail) {
  try {
    const { response } = await smtp.sendMail(mail);
    return { response };
  } catch (cause) {
    const { code, command, responseCode, syscall } = cause;
    const isMalformed = code === 'EENVELOPE' && command === 'API';
    if (isMalformed || (command === 'RCPT TO' && responseCode >= 500)) {
      throw new TerminalError('ADDRESS_REJECTED', { cause });
    }
    const neverConnected = syscall === 'connect' || code === 'EDNS' || code === 'ETLS';
    if (neverConnected || responseCode >= 400) {
      throw new RetryableError({ notPerformed: true, cause });
    }
    throw cause;
  }
}
