// The business logic, which adoption does not change either. A line of output stands for a mail.
import { Injectable } from '@nestjs/common';
import type { z } from 'zod';
import type { SendInvoice, SendSummary, VoidInvoice } from './schemas.js';

@Injectable()
export class Billing {
  send({ invoiceId, email, cents, currency, due }: z.output<typeof SendInvoice>): number {
    console.log(`Sent ${invoiceId} to ${email}: ${cents} ${currency}, due ${due.toISOString()}`);
    return cents;
  }

  void({ invoiceId, reason }: z.output<typeof VoidInvoice>): void {
    console.log(`Voided ${invoiceId}: ${reason}`);
  }

  summarize({ title }: z.output<typeof SendSummary>, invoiced: Record<string, number>): void {
    const total = Object.values(invoiced).reduce((sum, cents) => sum + cents, 0);
    console.log(`Summary ${title}: ${total}`);
  }
}
