// Tells a field's name, which a programmer chose, from a key that is data, such as an id or an
// address. A doubtful key counts as data, since that only makes the schema looser.

const NAME = /^[$@]?[\p{L}_][\p{L}\p{M}\d_-]{0,63}$/u;
const WORDS_WITH_DIGITS = /(sha|base|utf|int|float|iso|rfc|crc)[-_]?\d{1,4}|x509|e164|[il]1\dn/gi;
/** From this length on, a key with a capital for every few letters is a random id. */
const RANDOM_LENGTH = 10;

export function isFieldName(key: string): boolean {
  if (!NAME.test(key)) return false;
  if (/\d.*\d/.test(key.replace(WORDS_WITH_DIGITS, ''))) return false;
  const capitals = key.match(/[A-Z]/g)?.length ?? 0;
  const humps = key.match(/[a-z\d][A-Z]/g)?.length ?? 0;
  return !(key.length >= RANDOM_LENGTH && humps >= 3 && capitals * 3 >= key.length);
}
