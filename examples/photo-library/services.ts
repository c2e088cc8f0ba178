// What the service is connected to. The work itself is only printed.
import pg from 'pg';
import type { Charge } from './jobs.js';

export const connection = { url: process.env.REDIS_URL };
export const pool = new pg.Pool({ connectionString: process.env.DATABASE_URL });

export async function charge({ invoiceId, cents, currency }: Charge): Promise<void> {
  console.log(`charge ${invoiceId} ${cents} ${currency}`);
}
