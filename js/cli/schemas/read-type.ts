// Finds an exported type with the TypeScript compiler that ts-json-schema-generator brings along.
import { access } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import type * as Generator from 'ts-json-schema-generator';
import type { ts } from 'ts-json-schema-generator';
import { fileError } from '../../files/file-errors.js';
import { displayName } from '../../files/paths.js';

export type Library = Omit<typeof Generator, 'default'>;

export interface TypeRead {
  readonly library: Library;
  readonly program: ts.Program;
  readonly type: ts.Type;
  readonly declaration: ts.Declaration;
}

export async function readType(path: string, name: string, tsconfig?: string): Promise<TypeRead> {
  await access(path).catch((error) => {
    throw fileError(path, error);
  });
  const library = await importGenerator();
  const { ts } = library;
  const program = ts.createProgram([resolve(path)], compilerOptions(library, path, tsconfig));
  const checker = program.getTypeChecker();
  const file = program.getSourceFile(resolve(path)) as ts.SourceFile;
  const [mistake] = program.getSyntacticDiagnostics(file);
  if (mistake)
    throw located(file, mistake.start, ts.flattenDiagnosticMessageText(mistake.messageText, ' '));
  const module = checker.getSymbolAtLocation(file);
  const exported = module && checker.tryGetMemberInModuleExports(name, module);
  const isAlias = exported && exported.flags & ts.SymbolFlags.Alias;
  const symbol = isAlias ? checker.getAliasedSymbol(exported) : exported;
  const declaration = symbol?.declarations?.find((node) => !ts.isVariableDeclaration(node));
  if (!symbol || !declaration) throw new Error(`${path} exports no type ${name}`);
  return { library, program, type: checker.getDeclaredTypeOfSymbol(symbol), declaration };
}

async function importGenerator(): Promise<Library> {
  // It is CommonJS, and Node does not find its exports by name.
  const { default: library } = await import('ts-json-schema-generator').catch((cause) => {
    if (cause.code !== 'ERR_MODULE_NOT_FOUND') throw cause;
    throw new Error(
      'schemas needs a package that is not installed: npm install --save-dev ts-json-schema-generator',
    );
  });
  return library;
}

/** Reads the user's tsconfig, which says how to resolve imports. Unknown settings are ignored. */
function compilerOptions({ ts }: Library, path: string, given: string | undefined) {
  const found = given ?? ts.findConfigFile(dirname(resolve(path)), ts.sys.fileExists);
  const host = {
    ...ts.sys,
    onUnRecoverableConfigFileDiagnostic({ messageText }: ts.Diagnostic): never {
      throw new Error(ts.flattenDiagnosticMessageText(messageText, ' '));
    },
  };
  const parse = (file: string) => ts.getParsedCommandLineOfConfigFile(resolve(file), {}, host);
  const top = found === undefined ? undefined : parse(found);
  const hasFile = (config: ts.ParsedCommandLine | undefined) =>
    config?.fileNames.some((name) => resolve(name) === resolve(path));
  // A tsconfig may only refer to others, as Vite's and Nx's do.
  const references = hasFile(top) ? [] : (top?.projectReferences ?? []);
  const referred = references.map(ts.resolveProjectReferencePath).filter(ts.sys.fileExists);
  const own = (referred.map(parse).find(hasFile) ?? top)?.options;
  const defaults = { target: ts.ScriptTarget.ESNext, module: ts.ModuleKind.Preserve };
  return { ...defaults, ...own, strictNullChecks: true, noEmit: true };
}

export function located(file: ts.SourceFile, position: number, problem: string): Error {
  const { line } = file.getLineAndCharacterOfPosition(position);
  return new Error(`${displayName(file.fileName)}:${line + 1}: ${problem}`);
}
