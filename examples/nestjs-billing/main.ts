// node main.js before|after publish|work
import 'reflect-metadata';
import { BullModule } from '@nestjs/bullmq';
import { Module } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { Billing } from './billing.js';

const [version, role] = process.argv.slice(2);
if (!['before', 'after'].includes(version) || !['publish', 'work'].includes(role)) {
  throw new Error('Usage: node main.js before|after publish|work');
}
const { BillingJobs, BillingProcessor }: typeof import('./before/queue.js') = await import(
  `./${version}/queue.js`
);

@Module({
  imports: [
    BullModule.forRoot({ connection: { url: process.env.REDIS_URL } }),
    BullModule.registerQueue({ name: 'billing' }),
    BullModule.registerFlowProducer({ name: 'billing' }),
  ],
  providers: role === 'work' ? [Billing, BillingProcessor] : [BillingJobs],
})
class BillingModule {}

const app = await NestFactory.createApplicationContext(BillingModule, { logger: ['error'] });
app.enableShutdownHooks();

if (role === 'publish') {
  const jobs = app.get(BillingJobs);
  const invoice = (invoiceId: string, cents: number) => ({
    invoiceId,
    cents,
    email: 'Ada@Example.com',
    issued: new Date('2026-08-01'),
    due: new Date('2026-08-31'),
  });
  await jobs.send(invoice('inv-1', 1200));
  await jobs.void({ invoiceId: 'inv-1' });
  await jobs.sendAll('August', [invoice('inv-2', 300), invoice('inv-3', 400)]);
  await jobs.scheduleSummary('Today', { every: 1000, limit: 3 });
  await app.close();
}
