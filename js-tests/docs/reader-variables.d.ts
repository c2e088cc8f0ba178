// What the manual's examples use without defining it, because the reader's program has it.
import type { ConfirmChannel } from 'amqplib';
import type { Catalog, UserReminder, WeeklyDigest } from 'queue-contract';
import type { Consumer, JobContext } from 'queue-contract/consumer';
import type { Store } from 'queue-contract/postgres';
import type { Producer, Transport } from 'queue-contract/producer';
import type { StoreAdapter } from 'queue-contract/store';

interface PrismaTransaction {
  invoice: { create(input: { data: object }): Promise<unknown> };
  $queryRawUnsafe<T = unknown>(query: string, ...values: unknown[]): Promise<T>;
}

declare global {
  const catalog: Catalog<{ thumbnail: { id: string }; charge: { cents: number } }>;
  const channel: ConfirmChannel;
  const command: WeeklyDigest;
  const consumer: Consumer;
  const ctx: JobContext;
  const job: WeeklyDigest;
  const prisma: { $transaction<T>(work: (tx: PrismaTransaction) => Promise<T>): Promise<T> };
  const reminder: UserReminder;
  const producer: Producer<UserReminder>;
  const queueUrl: string;
  const secret: string;
  const store: Store;
  const transport: Transport;
  function emptyDatabase(): Promise<{
    adapter: StoreAdapter;
    moveClock(ms: number): Promise<void>;
    allRows(): Promise<string[]>;
    drop(): Promise<void>;
  }>;
  function chargeCard(job: { cents: number }): Promise<void>;
  function resize(job: { id: string }): Promise<void>;
  function sendDigest(digest: WeeklyDigest): Promise<{ id: string }>;
}
