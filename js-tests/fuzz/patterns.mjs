// Generates regular expressions, each with a way to make texts that nearly match it.
import { mutated } from './random.mjs';

const CHARACTERS = [...'aaabbcAB019_- .\n\réÉßſKk界😀\u2028\u00a0\u212a'];
const SETS = String.raw`. . \d \D \w \W \s \S [^] [] [ab] [^a] [a-c] [^\n] [\w-] [\d.] [^\W_] [\b]
  [é-界] [😀-😎] [^😀] [\0-\x7f] [--9] [a&&b] [[a] \p{L} \P{L} \p{Lu} \p{Nd} [\p{Ll}\d] [^\P{Lu}]
  \p{sc=Han} \p{Script_Extensions=Latin} \p{Emoji_Presentation} \p{ASCII} \u00e9 \u{1F600}
  \uD83D\uDE00 \uD83D [\uD800-\uDFFF] \x61 \cJ \n \. \/`.split(/\s+/);
const COUNTS = [
  ['*', 0, 3],
  ['+', 1, 3],
  ['?', 0, 1],
  ['{0}', 0, 0],
  ['{2}', 2, 2],
  ['{2,}', 2, 4],
  ['{1,3}', 1, 4],
  ['{0,2}', 0, 3],
];
/** Only single characters get these, because RegExp would take for ever on nested ones. */
const LARGE_COUNTS = [
  ['*', 0, 40],
  ['+', 1, 40],
  ['{17}', 16, 18],
  ['{15,33}', 14, 34],
  ['{1,2000}', 1, 40],
];
const SYNTAX =
  String.raw`( ) [ ] { } | * + ? ^ $ \ - , 1 (?: (?= (?<! (?<n> \k<n> \1 \b \- \_ \u \p{
  {1} {2,1} a`.split(/\s+/);

const members = new Map(
  SETS.map((set) => [set, CHARACTERS.filter((one) => new RegExp(set, 'u').test(one))]),
);

const cut = (text) => text.slice(0, 60).toWellFormed();

/** `{ source, text() }`. The source is now and then one that JavaScript refuses. */
export function pattern(random) {
  let groups = 0;
  const captured = [];
  const hasReferences = random.chance(0.25);
  const silent = (source) => ({ source, text: () => '' });

  function single() {
    const literal = random.pick(CHARACTERS);
    if (random.chance(0.5)) return { source: literal, text: () => literal };
    const source = random.pick(SETS);
    return { source, text: () => random.pick(members.get(source)) ?? '' };
  }

  function group(depth) {
    const number = random.chance(0.6) ? ++groups : 0;
    const opening = number === 0 ? '(?:' : random.pick(['(', `(?<g${number}>`]);
    const body = choice(depth + 1);
    function text() {
      captured[number] = body.text();
      return captured[number];
    }
    return { source: `${opening}${body.source})`, text };
  }

  function reference() {
    const number = random.between(1, groups + Number(random.chance(0.1)));
    const source = random.chance(0.9) ? `(?:\\${number})` : `\\k<g${number}>`;
    return { source, text: () => cut(captured[number] ?? '') };
  }

  function repeated(atom, counts) {
    if (random.chance(0.55)) return atom;
    const [quantifier, least, most] = random.pick(counts);
    return {
      source: atom.source + quantifier + random.pick(['', '', '', '?']),
      text: () => cut(random.list(least, most, atom.text).join('')),
    };
  }

  function term(depth) {
    const roll = random.fraction();
    if (roll < 0.08) return silent(random.pick(['^', '$', '\\b', '\\B']));
    if (roll < 0.18 && depth < 3) {
      return silent(`(?${random.pick(['=', '!', '<=', '<!'])}${choice(depth + 1).source})`);
    }
    if (roll < 0.4 && depth < 3) return repeated(group(depth), COUNTS);
    if (roll < 0.6 && hasReferences && groups > 0) return repeated(reference(), COUNTS);
    return repeated(single(), depth === 0 && random.chance(0.2) ? LARGE_COUNTS : COUNTS);
  }

  function sequence(depth) {
    const terms = random.list(depth === 0 ? 1 : 0, depth === 0 ? 5 : 3, () => term(depth));
    return {
      source: terms.map(({ source }) => source).join(''),
      text: () => terms.map(({ text }) => text()).join(''),
    };
  }

  function choice(depth) {
    const branches = random.list(1, random.pick([1, 1, 2, 3]), () => sequence(depth));
    return {
      source: branches.map(({ source }) => source).join('|'),
      text: () => random.pick(branches).text(),
    };
  }

  const root = choice(0);
  const source = random.pick([root.source, `^(?:${root.source})$`, `^${root.source}$`]);
  return {
    source: random.chance(0.1) ? mutated(random, source, SYNTAX).join('') : source,
    text: () =>
      random.oneOf(
        root.text,
        () => mutated(random, root.text(), CHARACTERS).join(''),
        () => mutated(random, root.text(), CHARACTERS).join(''),
        () => random.list(0, 12, () => random.pick(CHARACTERS)).join(''),
      ),
  };
}

const RUST_PIECES =
  String.raw`a a b A é 1 _ - . ^ $ | * + ? *? ++ {2} {,2} { } ] \- \_ \@ \# \" \A \z \Z
  \b \B \< \> \b{start} \d \w \W \s \h \R \e \a \pL \PL \p{Greek} \p{lu} \p{^L} \p{sc:latn} \x{e9}
  \U000000e9 \x61 (?i) (?i) (?m) (?x) (?U) (?-i) (?R) (?u) (?-u) (?P<n>a) (?P=n) (a) (a|b)
  (?>a+) (?=a) (?!\d) (?<=\w) (?#c) \1 [a\-z] []a] [^]a] [\w-.] [[:alpha:]] [a-c&&b] [\@-\_]
  [^\W] [é\pN] ( )`.split(/\s+/);
const RUST_CHARACTERS = [...'aaaabbAB1_-@ .]{},2\n\réÉα٣\u0085'];

/** A pattern in the syntax of Rust's regex crates, which the first release took too. */
export function rustPattern(random) {
  return {
    source: random.list(1, 5, () => random.pick([...RUST_PIECES, ' '])).join(''),
    text: () => random.list(0, 5, () => random.pick(RUST_CHARACTERS)).join(''),
  };
}
