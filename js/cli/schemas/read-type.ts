// Has ts-json-schema-generator read a type, and teaches it what a message can hold.
import { access } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import type * as Generator from 'ts-json-schema-generator';
import type { JsonSchema } from '../../boundary/contract/contract-types.js';
import { subschemas } from '../../boundary/contract/plain-schema.js';
import { fileError } from '../../files/file-errors.js';
import { displayName } from '../../files/paths.js';

type Library = Omit<typeof Generator, 'default'>;
type Node = Generator.ts.Node;

export interface TypeRead {
  schema: JsonSchema;
  /** The names of its members, of which the schema lacks those that can only be undefined. */
  members: string[];
}

/** The generator reads these as something that JSON can hold, but no handler would get one back. */
const NOT_JSON =
  /^(Buffer|URL|RegExp|Promise|(Readonly|Weak)?(Map|Set)|ArrayBuffer|(Big)?(Int|Uint|Float)\d+(Clamped)?Array)$/;

const FAULT = 'x-fault';

export async function readType(path: string, name: string, tsconfig?: string): Promise<TypeRead> {
  await access(path).catch((error) => {
    throw fileError(path, error);
  });
  const library = await importGenerator();
  const { ts, DEFAULT_CONFIG, SchemaGenerator, createFormatter, createParser } = library;
  const config = {
    ...DEFAULT_CONFIG,
    expose: 'none',
    topRef: false,
    additionalProperties: true,
  } as const;
  const program = ts.createProgram([resolve(path)], compilerOptions(library, path, tsconfig));
  const checker = program.getTypeChecker();
  const file = program.getSourceFile(resolve(path)) as Generator.ts.SourceFile;
  const [mistake] = program.getSyntacticDiagnostics(file);
  if (mistake)
    throw located(file, mistake.start, ts.flattenDiagnosticMessageText(mistake.messageText, ' '));
  const module = checker.getSymbolAtLocation(file);
  const exported = module && checker.tryGetMemberInModuleExports(name, module);
  const isAlias = exported && exported.flags & ts.SymbolFlags.Alias;
  const symbol = isAlias ? checker.getAliasedSymbol(exported) : exported;
  const declarations =
    symbol?.declarations?.filter((node) => !ts.isVariableDeclaration(node)) ?? [];
  if (!symbol || declarations.length === 0) throw new Error(`${path} exports no type ${name}`);

  const parser = createParser(program, config, (chain) => {
    chain.addNodeParser(wireTypes(library, program));
  });
  const generator = new SchemaGenerator(program, parser, createFormatter(config), config);
  try {
    // An interface may be declared in several parts, which the generator does not merge.
    const parts = declarations.map((node) => generator.createSchemaFromNodes([node]) as JsonSchema);
    const members = checker.getPropertiesOfType(checker.getDeclaredTypeOfSymbol(symbol));
    const schema = parts.reduce(merged);
    for (const [, part] of subschemas(schema, ''))
      if (part[FAULT]) throw new Error(`${part[FAULT]}`);
    return { schema, members: members.map(({ name }) => name) };
  } catch (error) {
    throw explained(error);
  }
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

/** The user's settings say where imports lead. One that this compiler does not know is passed over. */
function compilerOptions({ ts }: Library, path: string, given: string | undefined) {
  const found = given ?? ts.findConfigFile(dirname(resolve(path)), ts.sys.fileExists);
  const host = {
    ...ts.sys,
    onUnRecoverableConfigFileDiagnostic({ messageText }: Generator.ts.Diagnostic): never {
      throw new Error(ts.flattenDiagnosticMessageText(messageText, ' '));
    },
  };
  const own = found ? ts.getParsedCommandLineOfConfigFile(resolve(found), {}, host)?.options : {};
  const defaults = { target: ts.ScriptTarget.ESNext, module: ts.ModuleKind.Preserve };
  return { ...defaults, ...own, strictNullChecks: true, noEmit: true };
}

function wireTypes(library: Library, program: Generator.ts.Program): Generator.SubNodeParser {
  const { ts, AnnotatedType, StringType } = library;
  const checker = program.getTypeChecker();

  /** `missing` for a name that leads nowhere, which the compiler would take for `any`. */
  function kindOf(node: Node): string | undefined {
    if (node.kind === ts.SyntaxKind.BigIntKeyword) return 'bigint';
    if (ts.isFunctionTypeNode(node)) return 'function';
    if (!ts.isTypeReferenceNode(node) || node.pos < 0) return undefined;
    const named = checker.getSymbolAtLocation(node.typeName);
    const isAlias = named && named.flags & ts.SymbolFlags.Alias;
    const symbol = isAlias ? checker.getAliasedSymbol(named) : named;
    if (!symbol?.declarations?.length) return 'missing';
    const isBuiltIn = symbol.declarations.some((one) => one.getSourceFile().isDeclarationFile);
    return isBuiltIn && (symbol.name === 'Date' || NOT_JSON.test(symbol.name))
      ? symbol.name
      : undefined;
  }

  return {
    supportsNode: (node) => kindOf(node) !== undefined,
    createType(node) {
      const kind = kindOf(node) as string;
      if (kind === 'Date' || kind === 'bigint') {
        return new AnnotatedType(
          new StringType(),
          { 'x-queue-contract-type': kind.toLowerCase() },
          false,
        );
      }
      const problem =
        kind === 'missing'
          ? `the type ${node.getText()} cannot be found. If it needs a tsconfig, name that with --tsconfig`
          : `a message cannot hold a ${kind}. Use a string, an array or a plain object`;
      // It is no fault yet: `Pick` or `Omit` may leave this member out.
      const { message } = located(node.getSourceFile(), node.getStart(), problem);
      return new AnnotatedType(new StringType(), { [FAULT]: message }, false);
    },
  };
}

function merged(first: JsonSchema, second: JsonSchema): JsonSchema {
  return {
    ...first,
    properties: { ...first.properties, ...second.properties },
    required: [...(first.required ?? []), ...(second.required ?? [])],
    definitions: { ...Object(first.definitions), ...Object(second.definitions) },
  };
}

function located(file: Generator.ts.SourceFile, position: number, problem: string): Error {
  const { line } = file.getLineAndCharacterOfPosition(position);
  return new Error(`${displayName(file.fileName)}:${line + 1}: ${problem}`);
}

/** The generator wraps an error once for each type around its place. */
function explained(thrown: unknown): unknown {
  const { diagnostic, cause = diagnostic?.cause, message } = Object(thrown);
  if (cause) return explained(cause);
  if (!diagnostic?.file) return thrown;
  return located(
    diagnostic.file,
    diagnostic.start + diagnostic.length,
    `this type cannot be read: ${message}`,
  );
}
