// Turns a JavaScript RegExp into a JSON Schema pattern, which has no flags and reads code points.

const TOKEN =
  /\\[pPu]\{[^}]*\}|\\u[\da-fA-F]{4}|\\x..|\\c.|\\k<[^>]*>|\\.|\[(?:\\.|[^\]\\])*\]|\(\?(?:<?[=!]|<[^>]*>|[a-z-]*:)|\{[\d,]*\}|./gsu;
/** Without the u flag, these tokens can match half of a surrogate pair, such as half an emoji. */
const MATCHES_HALVES = /^(\.$|\[\^)|\\[SWD]/;
/** These tokens have a different meaning without the u flag. */
const NEEDS_UNICODE = /\\[pPB]|\\u\{|\\u[d-fD-F]|[\u{d800}-\u{10ffff}]/u;
/** Tokens for which we cannot work out which other letters the i flag makes them match. */
const FOLDS_UNPREDICTABLY = /\\[1-9kpPuxc]|[^\0-\x7f]|^\(\?[a-z-]+:/;
/** The ASCII letters, and the two other letters that fold to ASCII under the flags i and u. */
const LETTERS = [...'ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz\u017f\u212a'];

/** Returns a pattern that matches exactly the same strings, or undefined if that is not certain. */
export function exactPattern({ source, flags }: RegExp): string | undefined {
  if (/[msv]/.test(flags) || !isValidUnicode(source)) return undefined;
  const isUnicode = flags.includes('u');
  let tokens: string[] = source.match(TOKEN) ?? [];
  if (!isUnicode && tokens.some(dependsOnUnits)) return undefined;
  if (flags.includes('i')) {
    const isBoundary = (token: string) => isUnicode && /\\[bBW]/.test(token);
    if (tokens.some((token) => FOLDS_UNPREDICTABLY.test(token) || isBoundary(token))) return;
    tokens = tokens.map((token) => inBothCases(token, isUnicode ? 'u' : ''));
  }
  return flags.includes('y') ? `^(?:${tokens.join('')})` : tokens.join('');
}

/** A pattern that matches just this text. */
export function escapeText(text: string): string {
  return text.replace(/[$()*+./?[\\\]^{|}]/g, '\\$&');
}

function isValidUnicode(source: string): boolean {
  try {
    return Boolean(new RegExp(source, 'u'));
  } catch {
    return false;
  }
}

/**
 * Whether a token could match differently when the text is read as code points instead of UTF-16
 * units. A repeated token is safe, since it takes both halves of a surrogate pair or neither,
 * unless the following token can take a half.
 */
function dependsOnUnits(token: string, at: number, tokens: string[]): boolean {
  if (NEEDS_UNICODE.test(token)) return true;
  if (!MATCHES_HALVES.test(token) || tokens[at + 1] === '*') return false;
  const [repetition, next = '$', after = ''] = tokens.slice(at + 1, at + 4);
  const endsRun = !MATCHES_HALVES.test(next) && !/^[()?]/.test(next) && !/^[*?{]/.test(after);
  return repetition !== '+' || !endsRun;
}

function inBothCases(token: string, flags: string): string {
  if (!/^([A-Za-z]$|\[|\\w)/.test(token)) return token;
  const [exact, folded] = [new RegExp(token, flags), new RegExp(token, `${flags}i`)];
  const others = LETTERS.filter((letter) => exact.test(letter) !== folded.test(letter));
  if (others.length === 0) return token;
  const [, negation = '', members = token] = /^\[(\^?)(.*)\]$/s.exec(token) ?? [];
  return `[${negation}${asRanges(others)}${members.replace(/^-/, '\\-')}]`;
}

function asRanges(letters: string[]): string {
  const has = (letter: string, step: number) =>
    letters.includes(String.fromCharCode(letter.charCodeAt(0) + step));
  const inner = letters.map((letter) => (has(letter, -1) && has(letter, 1) ? '-' : letter));
  return inner.join('').replace(/-+/g, '-');
}
