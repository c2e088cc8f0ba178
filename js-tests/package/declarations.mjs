// Reads the declarations that an entry point exposes, from the .d.ts files that tsc wrote.
import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

/** A file's own declarations by name, and where the names that it imports or passes on come from. */
function parse(file) {
  const text = readFileSync(file, 'utf8').replace(/^ *\/\*\*[\s\S]*?\*\/\n/gm, '');
  const [own, foreign, exported] = [new Map(), new Map(), []];
  for (const statement of text.split(/^(?=[a-z])/m)) {
    const [, verb, list, from] =
      statement.match(/^(import|export)(?: type)? \{(.*)\} from '(.*)'/) ?? [];
    for (const [, name, alias = name] of list?.matchAll(/(?:type )?(\w+)(?: as (\w+))?/g) ?? []) {
      if (verb === 'export') exported.push(alias);
      if (from[0] === '.')
        foreign.set(alias, [join(dirname(file), from.replace(/js$/, 'd.ts')), name]);
    }
    const [, name] =
      statement.match(
        /^(?:export |declare |abstract )*(?:function|const|class|interface|type) (\w+)/,
      ) ?? [];
    if (!name) continue;
    own.set(name, (own.get(name) ?? '') + statement.replace(/^(export |declare )+/, ''));
    if (statement.startsWith('export')) exported.push(name);
  }
  return { own, foreign, exported };
}

/** The entry's exported names, and the declarations of those and of all that they mention. */
export function exposedBy(entry) {
  const declarations = new Set();
  function visit(file, name) {
    const { own, foreign } = parse(file);
    if (foreign.has(name)) return visit(...foreign.get(name));
    const declaration = own.get(name);
    if (!declaration || declarations.has(declaration)) return;
    declarations.add(declaration);
    for (const word of new Set(declaration.match(/\b[A-Z]\w*|(?<=typeof )\w+/g))) visit(file, word);
  }
  const names = [...new Set(parse(entry).exported)].sort();
  for (const name of names) visit(entry, name);
  return { names, declarations: [...declarations] };
}
