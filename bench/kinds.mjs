// Messages that are not records with fixed keys: maps, numbers, long text and the like. Each has a zod
// schema, and is made at a size of `scale` times its usual one.
import { z } from 'zod';
import { below, datetime, email, hex, phrase, pick, uuid, words } from './messages.mjs';

const many = (count, make) => Array.from({ length: count }, (_, at) => make(at));
const mapOf = (count, entry) => Object.fromEntries(many(count, entry));
const fraction = () => (below(2 ** 26) * 2 ** 27 + below(2 ** 27)) / 2 ** 53;
const id = z.string().min(1);

const FIELD_NAMES = many(40, (at) => `${words(2).replace(' ', '_')}_${at}`);
const scalar = () =>
  pick([() => words(2), () => below(10_000), () => below(2) === 0, () => hex(12)])();

function metadata(count, depth = 0) {
  return mapOf(count, (at) => [
    at < 40 ? pick(FIELD_NAMES) : `${pick(FIELD_NAMES)}_${at}`,
    depth < 2 && below(5) === 0 ? metadata(1 + below(4), depth + 1) : scalar(),
  ]);
}

const paragraph = () =>
  `<tr>\n  <td class="${words(1)}" style="padding: 8px">\n    <a href="https://example.com/${hex(8)}">${words(12)}</a>\n  </td>\n</tr>\n`;
const frame = () =>
  `\n    at ${words(1)}.${words(1)} (/srv/app/${words(1)}/${words(1)}.js:${below(900)}:${below(80)})`;

const comment = z.object({
  id: z.int(),
  text: id,
  get replies() {
    return z.array(comment);
  },
});
const thread = (depth) => ({
  id: below(1e6),
  text: words(6),
  replies: depth === 0 ? [] : many(1 + below(2), () => thread(depth - 1)),
});

const WIDE_FIELDS = many(200, (at) => `${words(1)}_${at}`);

export const KINDS = [
  {
    name: 'Numeric keys',
    zod: z.object({ stock: z.record(z.string(), z.int()) }),
    make: (scale) => ({ stock: mapOf(50 * scale, () => [below(100_000 * scale), below(500)]) }),
  },
  {
    name: 'A map of 60 ids',
    zod: z.object({ seats: z.record(z.string(), z.enum(['held', 'sold', 'free'])) }),
    make: (scale) => ({
      seats: mapOf(60 * scale, () => [`usr_${hex(12)}`, pick(['held', 'sold', 'free'])]),
    }),
  },
  {
    name: 'Free-form metadata',
    zod: z.object({ id, event: id, metadata: z.record(z.string(), z.unknown()) }),
    make: (scale) => ({ id: uuid(), event: words(1), metadata: metadata((8 + below(8)) * scale) }),
  },
  {
    name: '1,536 floats',
    zod: z.object({ id, embedding: z.array(z.number()) }),
    make: (scale) => ({ id: uuid(), embedding: many(1536 * scale, () => (fraction() - 0.5) / 5) }),
  },
  {
    name: 'An HTML mail',
    zod: z.object({ to: z.email(), subject: id, html: id }),
    make: (scale) => ({
      to: email(),
      subject: words(5),
      html: many(100 * scale, paragraph).join(''),
    }),
  },
  {
    name: 'A base64 attachment',
    zod: z.object({ name: id, content: id }),
    make: (scale) => ({
      name: `${hex(8)}.pdf`,
      content: Buffer.from(hex(96_000 * scale), 'hex').toString('base64'),
    }),
  },
  {
    name: 'Just an id',
    zod: z.object({ id }),
    make: (scale) => ({ id: hex(12 * scale) }),
  },
  {
    name: 'A chat message with emoji',
    zod: z.object({ room: id, from: id, text: id }),
    make: (scale) => ({
      room: hex(8),
      from: `user_${hex(6)}`,
      text: many(3 * scale, phrase).join(''),
    }),
  },
  {
    name: '500 uuids',
    zod: z.object({ ids: z.array(z.uuid()) }),
    make: (scale) => ({ ids: many(500 * scale, uuid) }),
  },
  {
    name: 'A time series',
    zod: z.object({ metric: id, points: z.array(z.tuple([z.int(), z.number()])) }),
    make: (scale) => ({
      metric: words(1),
      points: many(300 * scale, (at) => [
        1_790_000_000_000 + 15_000 * at,
        (below(20_000) - 5000) / 100,
      ]),
    }),
  },
  {
    name: 'A GeoJSON polygon',
    zod: z.object({
      type: z.literal('Polygon'),
      coordinates: z.array(z.array(z.array(z.number()))),
    }),
    make: (scale) => ({
      type: 'Polygon',
      coordinates: [many(400 * scale, () => [-(below(1e7) + 7e7) / 1e6, (below(1e7) + 4e7) / 1e6])],
    }),
  },
  {
    name: 'A tree of comments',
    zod: z.object({ threads: z.array(comment) }),
    make: (scale) => ({ threads: many(2 * scale, () => thread(6)) }),
  },
  {
    name: 'Any 10 of 40 optional fields',
    zod: z.object({
      changes: z.array(z.object(mapOf(40, (at) => [FIELD_NAMES[at], id.optional()]))),
    }),
    make: (scale) => ({
      changes: many(scale, () =>
        Object.fromEntries(
          FIELD_NAMES.filter(() => below(4) === 0).map((name) => [name, words(2)]),
        ),
      ),
    }),
  },
  {
    name: 'A row of 200 columns',
    zod: z.object({
      rows: z.array(
        z.object(mapOf(200, (at) => [WIDE_FIELDS[at], at % 2 ? id.nullable() : z.int()])),
      ),
    }),
    make: (scale) => ({
      rows: many(scale, () =>
        mapOf(200, (at) => [
          WIDE_FIELDS[at],
          at % 2 ? pick([null, words(1), hex(10)]) : below(1e5),
        ]),
      ),
    }),
  },
  {
    name: 'Log lines with stacks',
    zod: z.object({ lines: z.array(z.object({ at: z.iso.datetime(), level: id, message: id })) }),
    make: (scale) => ({
      lines: many(20 * scale, () => ({
        at: datetime(),
        level: pick(['info', 'warn', 'error']),
        message: `Could not read "${words(1)}"${many(below(6), frame).join('')}`,
      })),
    }),
  },
  {
    name: 'Translations by key',
    zod: z.object({ texts: z.record(z.string(), z.string()) }),
    make: (scale) => ({
      texts: mapOf(150 * scale, (at) => [`${words(2).replace(' ', '.')}.${at}`, phrase()]),
    }),
  },
  {
    name: 'A table as rows of cells',
    zod: z.object({
      rows: z.array(z.array(z.union([z.string(), z.number(), z.boolean(), z.null()]))),
    }),
    make: (scale) => ({
      rows: many(100 * scale, () => [
        below(1e6),
        words(2),
        null,
        below(1e4) / 100,
        below(2) === 0,
        hex(6),
      ]),
    }),
  },
  {
    name: '2,000 records by id',
    zod: z.object({ users: z.record(z.string(), z.object({ name: id, score: z.int() })) }),
    make: (scale) => ({
      users: mapOf(2000 * scale, () => [uuid(), { name: words(2), score: below(1000) }]),
    }),
  },
];
