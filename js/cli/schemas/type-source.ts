// Reads what a type's source shows and the compiler's resolved type does not: JSDoc tags, and names
// that cannot be resolved.
import type { ExtendedAnnotationsReader, ts } from 'ts-json-schema-generator';
import type { JsonSchema } from '../../boundary/contract/contract-types.js';
import { type Library, located, type TypeRead } from './read-type.js';

export const TSCONFIG_ADVICE = 'If it needs a tsconfig, name that with --tsconfig';

/** The compiler treats what it cannot resolve as `any`, which would check nothing. */
export const isUnresolved = (type: ts.Type) =>
  ['error', 'unresolved'].includes(Object(type).intrinsicName);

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
   * Throws for a name that cannot be resolved. An object's members are checked later, when they are
   * read.
   */
  refuseMissingNames(node: ts.Node, seen = new Set<ts.Node>()): void {
    const { isTypeReferenceNode, isExpressionWithTypeArguments, isImportTypeNode } = this.#ts;
    if (seen.has(node) || this.isBuiltIn(node)) return;
    seen.add(node);
    if (this.#ts.isTypeQueryNode(node)) this.#refuseMissingValues(node.exprName, seen);
    if (
      isTypeReferenceNode(node) ||
      isExpressionWithTypeArguments(node) ||
      isImportTypeNode(node)
    ) {
      const type = this.#checker.getTypeFromTypeNode(node);
      const alias = this.#aliasOf(node);
      if (alias) this.refuseMissingNames(alias.type, seen);
      else if (isUnresolved(type)) {
        node.typeArguments?.forEach((one) => void this.refuseMissingNames(one, seen));
        throw this.faultAt(node, `the type ${node.getText()} cannot be found. ${TSCONFIG_ADVICE}`);
      }
      const bases = isExpressionWithTypeArguments(node) ? type.symbol?.declarations : undefined;
      for (const base of bases ?? []) this.refuseMissingNames(base, seen);
    }
    node.forEachChild((child) => {
      const isMember = this.#ts.isTypeElement(child) || this.#ts.isClassElement(child);
      if (!isMember) this.refuseMissingNames(child, seen);
    });
  }

  /** Follows a `typeof` through the variables that its value is made from, to their imports. */
  #refuseMissingValues(node: ts.Node, seen: Set<ts.Node>): void {
    const [ts, checker] = [this.#ts, this.#checker];
    // A function's body may use imports that have no bearing on its type.
    if (seen.has(node) || ts.isBlock(node)) return;
    seen.add(node);
    node.forEachChild((child) => void this.#refuseMissingValues(child, seen));
    if (!ts.isIdentifier(node)) return;
    const shorthand = node.parent && checker.getShorthandAssignmentValueSymbol(node.parent);
    const symbol = this.#targetOf(shorthand ?? checker.getSymbolAtLocation(node));
    if (symbol && checker.isUnknownSymbol(symbol)) {
      throw this.faultAt(node, `${node.text} cannot be found. ${TSCONFIG_ADVICE}`);
    }
    const { initializer } = symbol?.declarations?.find(ts.isVariableDeclaration) ?? {};
    if (initializer) this.#refuseMissingValues(initializer, seen);
  }

  /**
   * The keywords in the JSDoc of a declaration, and of the aliases that its type is written with.
   * `outer` holds the nodes that lead here, since an alias may be recursive.
   */
  keywordsOf(node: ts.Node | undefined, outer: readonly ts.Node[] = []): JsonSchema {
    if (!node || this.isBuiltIn(node) || outer.includes(node)) return {};
    const {
      $id: _id,
      $ref: _ref,
      required: _required,
      ...own
    } = this.#annotations.getAnnotations(node) ?? {};
    if ('deprecated' in own) own.deprecated = true;
    const [keyword, member] = this.#memberOf(node);
    const within = [...outer, node];
    const ofMember = this.keywordsOf(member, within);
    // `allOf` keeps these keywords from replacing those that come from the resolved type.
    const ofMembers = Object.keys(ofMember).length > 0 && { allOf: [{ [keyword]: ofMember }] };
    const { description: _ofAlias, ...inherited } = this.keywordsOf(this.#innerOf(node), within);
    return { ...inherited, ...ofMembers, ...own };
  }

  /** The type of an array's items or of a map's values, and the keyword that describes those. */
  #memberOf(node: ts.Node): [keyword: string, member?: ts.Node] {
    if (this.#ts.isArrayTypeNode(node)) return ['items', node.elementType];
    if (!this.#ts.isTypeReferenceNode(node)) return [''];
    const [name, [first, second] = []] = [node.typeName.getText(), node.typeArguments];
    if (name === 'Array' || name === 'ReadonlyArray') return ['items', first];
    const isMap = name === 'Record' && first?.getText() === 'string';
    return isMap ? ['additionalProperties', second] : [''];
  }

  /** The one node that gives this node its type, apart from `null` and `undefined`. */
  #innerOf(node: ts.Node): ts.Node | undefined {
    const ts = this.#ts;
    if (ts.isTypeReferenceNode(node)) return this.#aliasOf(node);
    // The `type` of these is a part of them, and its keywords are not theirs.
    const isKeyOf = ts.isTypeOperatorNode(node) && node.operator === ts.SyntaxKind.KeyOfKeyword;
    if (isKeyOf || ts.isFunctionLike(node) || ts.isMappedTypeNode(node)) return undefined;
    if (!ts.isUnionTypeNode(node)) return Object(node).type;
    const rest = node.types.filter((one) => !['null', 'undefined'].includes(one.getText()));
    return rest.length === 1 ? rest[0] : undefined;
  }

  #aliasOf(node: ts.Node): ts.TypeAliasDeclaration | undefined {
    if (!this.#ts.isTypeReferenceNode(node)) return undefined;
    const symbol = this.#targetOf(this.#checker.getSymbolAtLocation(node.typeName));
    return symbol?.declarations?.find(this.#ts.isTypeAliasDeclaration);
  }

  /** What an import stands for. Any other symbol stands for itself. */
  #targetOf(symbol: ts.Symbol | undefined): ts.Symbol | undefined {
    const isImported = symbol && symbol.flags & this.#ts.SymbolFlags.Alias;
    return isImported ? this.#checker.getAliasedSymbol(symbol) : symbol;
  }
}
