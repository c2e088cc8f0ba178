import { InjectFlowProducer, InjectQueue, Processor, WorkerHost } from '@nestjs/bullmq';
import { Inject, Injectable } from '@nestjs/common';
import { type FlowProducer, type Job, type Queue, UnrecoverableError } from 'bullmq';
import type { z } from 'zod';
import { Billing } from '../billing.js';
import { SendInvoice, SendSummary, VoidInvoice } from '../schemas.js';

@Injectable()
export class BillingJobs {
  @InjectQueue('billing') private readonly queue!: Queue;
  @InjectFlowProducer('billing') private readonly flows!: FlowProducer;

  async send(invoice: z.input<typeof SendInvoice>) {
    await this.queue.add('send-invoice', invoice);
  }

  async void(invoice: z.input<typeof VoidInvoice>) {
    await this.queue.add('void-invoice', invoice, { priority: 1 });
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

  async process(job: Job) {
    switch (job.name) {
      case 'send-invoice':
        return this.billing.send(SendInvoice.parse(job.data));
      case 'void-invoice':
        return this.billing.void(VoidInvoice.parse(job.data));
      case 'send-summary':
        return this.billing.summarize(SendSummary.parse(job.data), await job.getChildrenValues());
      default:
        throw new UnrecoverableError(`Unknown job ${job.name}`);
    }
  }
}
