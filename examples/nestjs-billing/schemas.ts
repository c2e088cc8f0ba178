// The service's own schemas. Adoption does not change them.
import { z } from 'zod';

export const SendInvoice = z
  .object({
    invoiceId: z.string().min(1),
    email: z.email().transform((address) => address.toLowerCase()),
    cents: z.number().int().positive(),
    currency: z.enum(['EUR', 'USD']).default('EUR'),
    issued: z.coerce.date(),
    due: z.coerce.date(),
  })
  .refine(({ issued, due }) => due >= issued, { path: ['due'], error: 'Due before it is issued' });

export const VoidInvoice = z.object({
  invoiceId: z.string().min(1),
  reason: z.string().default('unspecified'),
});

export const SendSummary = z.object({ title: z.string().min(1) });
