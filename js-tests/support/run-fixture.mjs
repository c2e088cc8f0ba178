// Runs a case that fixtures/README.md describes, and says what came of it. It uses nothing that
// only Node has, because other runtimes load it too.
import * as api from 'queue-contract';

const builtIn = { weeklyDigest: api.weeklyDigest, userReminder: api.userReminder };
const encode = (text) => new TextEncoder().encode(text);
export const decode = (bytes) => new TextDecoder('utf-8', { ignoreBOM: true }).decode(bytes);

const natives = {
  bigint: 7n,
  number: Number.NaN,
  bytes: encode('%PDF'),
  Date: new Date(0),
  Map: new Map([[1, 2]]),
  Set: new Set([1]),
};

function bytesOf(part, texts) {
  if (typeof part === 'string') return encode(part);
  if (part.use) return encode(texts[part.use]);
  if (part.hex) return Uint8Array.from(part.hex.match(/../g), (pair) => Number.parseInt(pair, 16));
  if (part.repeat) return encode(part.repeat.repeat(part.times));
  return encode(part.native ? JSON.stringify(part) : '');
}

const totalLength = (pieces) => pieces.reduce((sum, piece) => sum + piece.length, 0);

export function assemble(parts, texts) {
  const pieces = parts.map((part) => bytesOf(part, texts));
  const at = parts.findIndex((part) => part.pad);
  if (at >= 0) {
    const room = parts[at].toBytes - totalLength(pieces);
    const unit = encode(parts[at].pad).length;
    pieces[at] = encode(parts[at].pad.repeat(room / unit) + 'x'.repeat(room % unit));
  }
  const bytes = new Uint8Array(totalLength(pieces));
  let end = 0;
  for (const piece of pieces) {
    bytes.set(piece, end);
    end += piece.length;
  }
  return bytes;
}

const asBig = (digits) => `{"digits":"${digits}"}`;

function isUtf8(bytes) {
  try {
    new TextDecoder('utf-8', { fatal: true }).decode(bytes);
    return true;
  } catch {
    return false;
  }
}

function observe(side, { ok, value, version, error }, contract) {
  if (!ok) {
    const issues = error.issues
      .map(({ path, keyword }) => ({ path, keyword }))
      .sort((a, b) => (a.path < b.path ? -1 : 1));
    return {
      side,
      ...error,
      isOurError: error instanceof api.InvalidMessageError,
      message: error.message,
      issues,
      issueCount: issues.length,
      largestField: error.largestFields?.[0]?.path,
    };
  }
  const written = (bytes) => ({ side, version, bytes: bytes.length, canonical: decode(bytes) });
  if (side === 'publish') return written(value);
  const lenient = contract.with({ publishVersions: undefined, unknownFields: 'schema' });
  if (value instanceof Date) return { side, version, decoded: { date: value.getTime() } };
  if (typeof value === 'bigint') return { side, version, decoded: { bigint: `${value}` } };
  return { ...written(api.encodeForPublish(value, lenient)), value };
}

/** One observation for each side, and for each form in which a consumer may get the body. */
export function runFixture({ contract: named, message, sides }, texts) {
  const contract = typeof named === 'string' ? builtIn[named] : api.defineContract(named);
  const bytes = assemble(message, texts);
  const observations = [];
  if (sides.includes('consume')) {
    for (const body of isUtf8(bytes) ? [bytes, decode(bytes)] : [bytes]) {
      observations.push(observe('consume', api.tryDecodeForConsume(body, contract), contract));
    }
  }
  if (sides.includes('publish')) {
    const revive = (_, parsed) => (parsed?.native ? natives[parsed.native] : parsed);
    const exact = (text) => text.replace(/(?<![\d.])-?\d{16,}(?![\d.e])/g, asBig);
    const text = named.bigIntegers ? exact(decode(bytes)) : decode(bytes);
    const value = JSON.parse(text, (_, it) => (it?.digits ? BigInt(it.digits) : revive(_, it)));
    observations.push(observe('publish', api.tryEncodeForPublish(value, contract), contract));
  }
  return observations;
}
