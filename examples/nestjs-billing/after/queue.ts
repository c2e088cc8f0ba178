import { InjectFlowProducer, InjectQueue, Processor, WorkerHost } from '@nestjs/bullmq';
import { Inject, Injectable } from '@nestjs/common';
import type { FlowProducer, Job, Queue } from 'bullmq';
import { bullmqProcessor } from 'queue-contract/bullmq';
import { createRouter } from 'queue-contract/consumer';
import type { z } from 'zod';
import { Billing } from '../billing.js';
import type { SendInvoice, VoidInvoice } from '../schemas.js';
import { producer, route, sendInvoice, sendSummary, store, voidInvoice } from './contracts.js';

@Injectable()
export class BillingJobs {
  @InjectQueue('billing') private readonly queue!: Queue;
  @InjectFlowProducer('billing') private readonly flows!: FlowProducer;

  async send(invoice: z.input<typeof SendInvoice>) {
    await producer(this.queue, sendInvoice).publish(invoice);
  }

  async void(invoice: z.input<typeof VoidInvoice>) {
    await producer(this.queue, voidInvoice).publish(invoice, { native: { priority: 1 } });
  }

  /** A flow: the summary runs after its invoices, and gets their results. */
  async sendAll(title: string, invoices: z.input<typeof SendInvoice>[]) {
    const queueName = 'billing';
    const children = invoices.map((data) => ({ name: 'send-invoice', queueName, data }));
    await this.flows.add({ name: 'send-summary', queueName, data: { title }, children });
  }

  async scheduleSummary(title: string, repeat: { every: number; limit?: number }) {
    await this.queue.upsertJobScheduler(title, repeat, { name: 'send-summary', data: { title } });
  }
}

@Processor('billing')
export class BillingProcessor extends WorkerHost {
  @Inject(Billing) private readonly billing!: Billing;

  private readonly routes = {
    'send-invoice': route(sendInvoice, (invoice) => this.billing.send(invoice)),
    'void-invoice': route(voidInvoice, (invoice) => this.billing.void(invoice)),
    'send-summary': route(sendSummary, async (summary, { delivery }) =>
      this.billing.summarize(summary, await (delivery.native as Job).getChildrenValues()),
    ),
  };

  process = bullmqProcessor(createRouter({ name: 'billing', store, routes: this.routes }));
}
