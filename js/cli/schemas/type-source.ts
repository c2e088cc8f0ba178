// Reads what a type's source shows and the compiler's resolved type does not: JSDoc tags, and names
// that cannot be resolved.
import type { ExtendedAnnotationsReader, ts } from 'ts-json-schema-generator';
import type { JsonSchema } from '../../boundary/contract/contract-types.js';
import { type Library, located, type TypeRead } from './read-type.js';

export class TypeSource {
  readonly #ts: Library['ts'];
  readonly #program: ts.Program;
  readonly #checker: ts.TypeChecker;
  readonly #annotations: ExtendedAnnotationsReader;

  constructor({ library, program }: TypeRead) {
    this.#ts = library.ts;
    this.#program = program;
    this.#checker = program.getTypeChecker();
    this.#annotations = new library.ExtendedAnnotationsReader(this.#checker);
  }

  /** The error for a fault in what `node` declares. */
  faultAt(node: ts.Node, problem: string): Error {
    return located(node.getSourceFile(), node.getStart(), problem);
  }

  isBuiltIn(node: ts.Node): boolean {
    return this.#program.isSourceFileDefaultLibrary(node.getSourceFile());
  }

  /**
   * Throws for a type name that cannot be resolved. The compiler treats such a name as `any`, which
   * would check nothing. An object's members are checked later, when they are read.
   */
  refuseMissingNames(node: ts.Node, seen = new Set<ts.Node>()): void {
    const { isTypeReferenceNode, isExpressionWithTypeArguments, isImportTypeNode } = this.#ts;
    if (seen.has(node) || this.isBuiltIn(node)) return;
    seen.add(node);
    if (
      isTypeReferenceNode(node) ||
      isExpressionWithTypeArguments(node) ||
      isImportTypeNode(node)
    ) {
      const type = this.#checker.getTypeFromTypeNode(node);
      const alias = this.#aliasOf(node);
      if (alias) this.refuseMissingNames(alias.type, seen);
      else if (['error', 'unresolved'].includes(Object(type).intrinsicName)) {
        node.typeArguments?.forEach((one) => void this.refuseMissingNames(one, seen));
        const advice = 'If it needs a tsconfig, name that with --tsconfig';
        throw this.faultAt(node, `the type ${node.getText()} cannot be found. ${advice}`);
      }
      const bases = isExpressionWithTypeArguments(node) ? type.symbol?.declarations : undefined;
      for (const base of bases ?? []) this.refuseMissingNames(base, seen);
    }
    node.forEachChild((child) => {
      const isMember = this.#ts.isTypeElement(child) || this.#ts.isClassElement(child);
      if (!isMember) this.refuseMissingNames(child, seen);
    });
  }

  /** The keywords in the JSDoc of a declaration, and of the aliases that its type is written with. */
  keywordsOf(node: ts.Node | undefined): JsonSchema {
    if (!node || this.isBuiltIn(node)) return {};
    const {
      $id: _id,
      $ref: _ref,
      required: _required,
      ...own
    } = this.#annotations.getAnnotations(node) ?? {};
    if ('deprecated' in own) own.deprecated = true;
    const inner = this.#innerOf(node);
    const items = this.#ts.isArrayTypeNode(node) ? this.keywordsOf(node.elementType) : {};
    // `allOf` keeps these keywords from replacing the `items` that come from the resolved type.
    const ofItems = Object.keys(items).length > 0 && { allOf: [{ items }] };
    const { description: _ofAlias, ...inherited } = this.keywordsOf(inner);
    return { ...inherited, ...ofItems, ...own };
  }

  /** The one node that gives this node its type, apart from `null` and `undefined`. */
  #innerOf(node: ts.Node): ts.Node | undefined {
    const [ts, checker] = [this.#ts, this.#checker];
    if (ts.isTypeReferenceNode(node)) {
      const alias = this.#aliasOf(node);
      const type = alias && checker.getNonNullableType(checker.getTypeFromTypeNode(node));
      const parts = type?.isUnionOrIntersection() ? type.types : [type];
      // Follow only an alias of a scalar, since any other alias could be recursive.
      const isScalar = (part?: ts.Type) => part && !(part.flags & ts.TypeFlags.Object);
      return (type?.isIntersection() ? parts.some(isScalar) : parts.every(isScalar))
        ? alias
        : undefined;
    }
    if (!ts.isUnionTypeNode(node)) return ts.isFunctionLike(node) ? undefined : Object(node).type;
    const rest = node.types.filter((one) => !['null', 'undefined'].includes(one.getText()));
    return rest.length === 1 ? rest[0] : undefined;
  }

  #aliasOf(node: ts.Node): ts.TypeAliasDeclaration | undefined {
    if (!this.#ts.isTypeReferenceNode(node)) return undefined;
    const named = this.#checker.getSymbolAtLocation(node.typeName);
    const isImported = named && named.flags & this.#ts.SymbolFlags.Alias;
    const symbol = isImported ? this.#checker.getAliasedSymbol(named) : named;
    return symbol?.declarations?.find(this.#ts.isTypeAliasDeclaration);
  }
}
