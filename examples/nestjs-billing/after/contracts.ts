// All that adoption adds: a contract for each job name, a store, and a shorthand for each side.
import type { Queue } from 'bullmq';
import pg from 'pg';
import { type Contract, defineContract } from 'queue-contract';
import { bullmqTransport } from 'queue-contract/bullmq';
import { createConsumer, type JobContext } from 'queue-contract/consumer';
import { postgresStore } from 'queue-contract/postgres';
import { createProducer } from 'queue-contract/producer';
import type { z } from 'zod';
import { SendInvoice, SendSummary, VoidInvoice } from '../schemas.js';

const job = <Schema extends z.ZodType>(name: string, schema: Schema, key: string) =>
  defineContract({ name, schema, idempotencyKey: [key] });

export const sendInvoice = job('send-invoice', SendInvoice, 'invoiceId');
export const voidInvoice = job('void-invoice', VoidInvoice, 'invoiceId');
export const sendSummary = job('send-summary', SendSummary, 'title');

export const store = postgresStore(new pg.Pool({ connectionString: process.env.DATABASE_URL }));

export const producer = <Input>(queue: Queue, contract: Contract<unknown, string, Input>) =>
  createProducer({ contract, transport: bullmqTransport(queue), type: contract.name });

export const route = <Output>(
  contract: Contract<Output, string, unknown>,
  handler: (data: Output, ctx: JobContext) => unknown,
) => createConsumer({ name: contract.name, contract, store, handler });
