// Seeded generators, so that every run measures the same messages, and no two of them are alike.
let state = 0x2545f491;

export function below(bound) {
  state = (Math.imul(state, 1_664_525) + 1_013_904_223) >>> 0;
  return Math.floor((state / 2 ** 32) * bound);
}

export const pick = (choices) => choices[below(choices.length)];
const digits = (count, radix = 10) =>
  Array.from({ length: count }, () => below(radix).toString(radix)).join('');
export const hex = (count) => digits(count, 16);

const WORDS = 'blue steel spare cable hinge small valve brass panel filter rubber clamp'.split(' ');
const PHRASES = [
  '今週のまとめをお届けします。',
  '您的订单已经发货，预计三天后送达。',
  'Ваш заказ отправлен и скоро будет доставлен. ',
  'Grüße aus Köln, schöne Woche! ',
  '주문하신 상품이 발송되었습니다. ',
  'تم شحن طلبك وسيصل قريبًا. ',
  'Η παραγγελία σας στάλθηκε. ',
  '🎉🚚 ',
  '\n',
];

export const words = (count) => Array.from({ length: count }, () => pick(WORDS)).join(' ');
export const phrase = () => pick(PHRASES);

export function digest() {
  const customer = digits(4);
  return {
    schema_version: 1,
    job_id: `digest-2026-08-${10 + below(19)}-customer-${customer}`,
    customer_id: `customer_${customer}`,
    digest_ref: `digest_${hex(4)}`,
  };
}

export const reminder = () => ({
  reminder_id: `rem_${hex(8)}`,
  user_id: `user_${digits(6)}`,
  template_id: pick(['welcome', 'renewal', 'overdue']),
  event_id: `evt_${hex(12)}`,
  ...(below(2) ? { template_version: 1 + below(9) } : { attachment_ids: [`a_${hex(4)}`] }),
});

export const payment = () => ({
  schema_version: 1,
  invoice: `INV-${digits(8)}`,
  payer: `acct_${hex(12)}`,
  cents: below(1_000_000),
  currency: pick(['EUR', 'USD', 'JPY']),
  final: below(2) === 0,
});

export const uuid = () => `${hex(8)}-${hex(4)}-4${hex(3)}-${pick('89ab')}${hex(3)}-${hex(12)}`;
export const email = () => `${pick(WORDS)}.${pick(WORDS)}${digits(2)}@${pick(WORDS)}.example.com`;
export const datetime = () => new Date(Date.UTC(2026, 0) + below(2 ** 31) * 14).toISOString();

export const signUp = () => ({
  schema_version: 1,
  user_id: uuid(),
  email: email(),
  plan: pick(['free', 'team', 'enterprise']),
  locale: pick(['en', 'de', 'fr', 'ja']),
  signed_up_at: datetime(),
  ...(below(3) === 0 && { referrer_id: uuid() }),
});

const orderLine = () => ({
  sku: `SKU-${digits(6)}`,
  description: `${pick(WORDS)} ${pick(WORDS)} ${pick(WORDS)}`,
  quantity: 1 + below(20),
  unit_price: (1 + below(50_000)) / 100,
  tax: pick(['standard', 'reduced', 'exempt']),
});

export const order = () => ({
  schema_version: 1,
  order_id: uuid(),
  placed_at: datetime(),
  currency: pick(['EUR', 'USD', 'JPY']),
  customer: { id: uuid(), email: email(), name: pick(['Ana Lima', 'Jo Park', 'Zoë Müller']) },
  ship_to: {
    street: `${1 + below(200)} ${pick(WORDS)} street`,
    city: pick(['Lisbon', 'Seoul', 'Köln', 'Leeds']),
    postcode: digits(5),
    country: pick(['PT', 'KR', 'DE', 'GB']),
  },
  lines: Array.from({ length: 30 }, orderLine),
});

const ACCOUNT_EVENTS = {
  'account.opened': () => ({ email: email(), plan: pick(['free', 'team', 'enterprise']) }),
  'account.closed': () => ({ reason: `${pick(WORDS)} ${pick(WORDS)}` }),
  'email.changed': () => ({ from: email(), to: email() }),
  'plan.changed': () => ({ plan: pick(['free', 'team', 'enterprise']), seats: 1 + below(500) }),
  'member.invited': () => ({ email: email(), role: pick(['viewer', 'editor', 'admin']) }),
  'member.removed': () => ({ member_id: uuid() }),
  'invoice.issued': () => ({ invoice_id: uuid(), cents: below(1e6), due_at: datetime() }),
  'invoice.paid': () => ({ invoice_id: uuid(), cents: below(1e6) }),
  'payment.failed': () => ({ invoice_id: uuid(), attempt: 1 + below(5), final: below(4) === 0 }),
  'key.created': () => ({ key_id: `key_${hex(12)}`, scopes: [pick(WORDS), pick(WORDS)] }),
  'key.revoked': () => ({ key_id: `key_${hex(12)}` }),
  'export.ready': () => ({ file: `exports/${hex(16)}.csv`, rows: below(1e5) }),
};

export function accountEvent() {
  const [type, fields] = pick(Object.entries(ACCOUNT_EVENTS));
  return { type, account_id: uuid(), at: datetime(), ...fields() };
}

const record = () => ({
  id: below(10_000_000),
  sku: `SKU-${hex(8)}`,
  title: `${pick(WORDS)} ${pick(WORDS)} ${pick(WORDS)}`,
  price: below(100_000) / 100,
  in_stock: below(4) > 0,
  tags: Array.from({ length: below(4) }, () => pick(WORDS)),
  ...(below(4) === 0 && { note: `size "${pick(WORDS)}"` }),
});

function fill(bytes, next) {
  const parts = [];
  for (let size = 0; size < bytes; size += Buffer.byteLength(JSON.stringify(parts.at(-1))) + 1) {
    parts.push(next());
  }
  return parts;
}

export const records = (bytes) => ({
  schema_version: 1,
  batch: `batch_${hex(8)}`,
  items: fill(bytes, record),
});

export const article = (bytes) => ({
  schema_version: 1,
  slug: `article-${hex(8)}`,
  text: fill(bytes, () => Array.from({ length: 20 }, () => pick(PHRASES)).join('')).join(''),
});
