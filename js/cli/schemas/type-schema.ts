// Writes the JSON Schema of a type as the compiler has resolved it. ts-json-schema-generator reads
// the type's source instead, which silently gets mapped, conditional and inferred types wrong.
import type { ts } from 'ts-json-schema-generator';
import type { JsonSchema } from '../../boundary/contract/contract-types.js';
import type { Library, TypeRead } from './read-type.js';
import { isUnresolved, TSCONFIG_ADVICE, type TypeSource } from './type-source.js';

/** Built-in types that do not survive a round trip through JSON. */
const NOT_JSON =
  /^(Buffer|URL|RegExp|Promise|(Readonly|Weak)?(Map|Set)|ArrayBuffer|(Big)?(Int|Uint|Float)\d+(Clamped)?Array)$/;
/** Limits the nesting, since a generic type can expand without end. */
const MOST_NESTED = 200;
/** Makes encode refuse undeclared fields, as it does for a schema library's objects. */
export const CLOSED = { 'x-queue-contract-undeclared': 'keep' };

/** An object or array type. It is inlined if it is used once, and otherwise goes into `$defs`. */
interface Container {
  schema?: JsonSchema;
  readonly uses: JsonSchema[];
}

/**
 * Writes the schema of one payload. In the methods, `place` is the node that an error points at.
 */
export class TypeSchema {
  readonly #ts: Library['ts'];
  readonly #checker: ts.TypeChecker;
  readonly #source: TypeSource;
  readonly #containers = new Map<ts.Type, Container>();
  #depth = 0;

  constructor({ library, program }: TypeRead, source: TypeSource) {
    this.#ts = library.ts;
    this.#checker = program.getTypeChecker();
    this.#source = source;
  }

  /** The schema of a value that has any of `types`, or meets any of `others`. */
  write(types: ts.Type[], place: ts.Node, others: JsonSchema[]): JsonSchema {
    const root = this.#union(types, place, others);
    const $defs: Record<string, unknown> = {};
    let count = 0;
    for (const { schema, uses } of this.#containers.values()) {
      if (uses.length === 1) Object.assign(uses[0], { ...schema, ...uses[0] });
      else {
        $defs[`type${++count}`] = schema;
        for (const use of uses) use.$ref = `#/$defs/type${count}`;
      }
    }
    return count === 0 ? root : { ...root, $defs };
  }

  /**
   * Returns the members of a union, or the type itself, without `undefined`, `void` and `never`.
   */
  valuesOf(type: ts.Type): ts.Type[] {
    const { VoidLike, Never } = this.#ts.TypeFlags;
    return (type.isUnion() ? type.types : [type]).filter(
      ({ flags }) => !(flags & (VoidLike | Never)),
    );
  }

  mayBeAbsent(type: ts.Type): boolean {
    const { VoidLike, Any, Unknown } = this.#ts.TypeFlags;
    const members = type.isUnion() ? type.types : [type];
    return members.some(({ flags }) => flags & (VoidLike | Any | Unknown));
  }

  /**
   * The compiler's order of a union changes with unrelated edits, so the branches are sorted. The
   * first that matches a message says where its dates are, so a subtype comes before its base.
   */
  #union(types: ts.Type[], place: ts.Node, others: JsonSchema[] = []): JsonSchema {
    const nameOf = (type: ts.Type) => this.#checker.typeToString(type);
    const fieldsOf = (type: ts.Type) => (this.#isPlain(type) ? type.getProperties() : []);
    const requiredOf = (type: ts.Type) =>
      fieldsOf(type).filter(({ flags }) => !(flags & this.#ts.SymbolFlags.Optional));
    const sorted = [...new Set(types)].sort(
      (a, b) =>
        requiredOf(b).length - requiredOf(a).length ||
        fieldsOf(b).length - fieldsOf(a).length ||
        nameOf(a).localeCompare(nameOf(b), 'en'),
    );
    const all = [...sorted.map((type) => this.#single(type, place)), ...others];
    let values = all.filter((one) => 'const' in one).map((one) => one.const);
    const branches = all.filter((one) => !('const' in one));
    if (values.includes(true) && values.includes(false)) {
      values = values.filter((value) => typeof value !== 'boolean');
      branches.push({ type: 'boolean' });
    }
    if (values.length > 1) branches.push({ enum: values });
    else if (values.length === 1)
      branches.push(values[0] === null ? { type: 'null' } : { const: values[0] });
    if (branches.length === 0) return { not: {} };
    return branches.length === 1 ? branches[0] : { anyOf: branches };
  }

  #single(type: ts.Type, place: ts.Node): JsonSchema {
    const { TypeFlags: Flags } = this.#ts;
    const { flags } = type;
    if (isUnresolved(type)) {
      throw this.#source.faultAt(place, `its type cannot be found. ${TSCONFIG_ADVICE}`);
    }
    if (flags & (Flags.Any | Flags.Unknown)) return {};
    if (flags & Flags.Null) return { const: null };
    if (flags & Flags.BooleanLiteral) return { const: this.#checker.typeToString(type) === 'true' };
    if (type.isStringLiteral() || type.isNumberLiteral()) return { const: type.value };
    if (flags & Flags.TemplateLiteral) return { type: 'string', pattern: patternOf(type) };
    if (flags & Flags.StringLike) return { type: 'string' };
    if (flags & Flags.NumberLike) return { type: 'number' };
    if (flags & Flags.BigIntLike) return { type: 'string', 'x-queue-contract-type': 'bigint' };
    if (flags & Flags.NonPrimitive) return { type: ['object', 'array'] };
    // A brand, as in `string & { brand: 'id' }`, exists only at compile time, so it is dropped.
    const branded = partsOf(type).find((part) => part !== type && !this.#isRecord(part));
    if (branded) return this.#single(branded, place);
    const name = this.#libraryNameOf(type);
    if (name === 'Date') return { type: 'string', 'x-queue-contract-type': 'date' };
    const isCallable = type.getCallSignatures().length + type.getConstructSignatures().length > 0;
    if (isCallable || NOT_JSON.test(name) || this.#isOpaque(type)) {
      const what = isCallable ? 'function' : name || this.#checker.typeToString(type);
      const advice = 'Use a string, an array or a plain object';
      throw this.#source.faultAt(place, `a message cannot hold a ${what}. ${advice}`);
    }
    return this.#useOf(type, place);
  }

  /** Whether the JSON of a value is something other than its fields. Encode refuses such values. */
  #isOpaque(type: ts.Type): boolean {
    const stack = type.isClassOrInterface() ? type.getProperty('stack') : undefined;
    const isError = stack?.declarations?.some((one) => this.#source.isBuiltIn(one));
    const isStructured = type.flags & this.#ts.TypeFlags.StructuredType;
    return isError || !isStructured || type.getProperty('toJSON') !== undefined;
  }

  #isPlain(type: ts.Type): boolean {
    return partsOf(type).every((part) => this.#isRecord(part));
  }

  #libraryNameOf({ symbol }: ts.Type): string {
    const isDeclared = symbol?.declarations?.some((one) => one.getSourceFile().isDeclarationFile);
    return isDeclared ? symbol.name : '';
  }

  #isRecord(type: ts.Type): boolean {
    const { Object: IsObject, NonPrimitive } = this.#ts.TypeFlags;
    const isOther = this.#checker.isArrayLikeType(type) || this.#libraryNameOf(type) === 'Date';
    return Boolean(type.flags & (IsObject | NonPrimitive)) && !isOther;
  }

  #useOf(type: ts.Type, place: ts.Node): JsonSchema {
    const [known, use] = [this.#containers.get(type), {}];
    if (known) {
      known.uses.push(use);
      return use;
    }
    if (++this.#depth > MOST_NESTED) {
      throw this.#source.faultAt(place, `its types are nested over ${MOST_NESTED} deep`);
    }
    const container: Container = { uses: [use] };
    this.#containers.set(type, container);
    const isArray = this.#checker.isArrayLikeType(type);
    container.schema = isArray ? this.#array(type, place) : this.#object(type, place);
    this.#depth--;
    return use;
  }

  #array(type: ts.Type, place: ts.Node): JsonSchema {
    // Another producer's JSON.stringify writes an undefined item as null.
    const item = (one: ts.Type) => {
      const values = this.valuesOf(one);
      const hasUndefined = one.isUnion() && values.length < one.types.length;
      return this.#union(values.concat(hasUndefined ? this.#checker.getNullType() : []), place);
    };
    const items = () => item(type.getNumberIndexType() as ts.Type);
    if (!this.#checker.isTupleType(type)) return { type: 'array', items: items() };
    const { fixedLength, minLength: minItems } = (type as ts.TupleTypeReference).target;
    const members = this.#checker.getTypeArguments(type as ts.TypeReference);
    const prefixItems = members.slice(0, fixedLength).map(item);
    const rest = members.slice(fixedLength).flatMap((one) => this.valuesOf(one));
    const end = rest.length > 0 ? { items: this.#union(rest, place) } : { maxItems: fixedLength };
    return { type: 'array', ...(fixedLength > 0 && { prefixItems }), minItems, ...end };
  }

  #object(type: ts.Type, outer: ts.Node): JsonSchema {
    const declarations = partsOf(type).flatMap(({ symbol }) => symbol?.declarations ?? []);
    for (const declaration of declarations) this.#source.refuseMissingNames(declaration);
    const [fields, required]: [[string, JsonSchema][], string[]] = [[], []];
    for (const symbol of type.getProperties().filter((one) => this.#isField(one))) {
      const declared = symbol.declarations?.find((one) => !this.#source.isBuiltIn(one));
      if (declared) this.#source.refuseMissingNames(declared);
      const own = this.#checker.getTypeOfSymbol(symbol);
      const schema = this.#union(this.valuesOf(own), declared ?? outer);
      fields.push([symbol.name, Object.assign(schema, this.#source.keywordsOf(declared))]);
      if (!this.mayBeAbsent(own)) required.push(symbol.name);
    }
    const indexed = this.#checker.getIndexInfosOfType(type);
    const others = indexed.flatMap((index) => this.valuesOf(index.type));
    return {
      ...this.#source.keywordsOf(declarations[0]),
      type: 'object',
      ...(fields.length > 0 && { properties: Object.fromEntries(fields) }),
      ...(required.length > 0 && { required }),
      ...(others.length > 0 ? { additionalProperties: this.#union(others, outer) } : CLOSED),
    };
  }

  /** JSON leaves out symbol keys, `#private` fields, and what a class has on its prototype. */
  #isField({ escapedName, flags, valueDeclaration }: ts.Symbol): boolean {
    const { Method, Accessor } = this.#ts.SymbolFlags;
    const isOfClass = valueDeclaration && this.#ts.isClassLike(valueDeclaration.parent);
    return !/^__[@#]/.test(escapedName as string) && !(isOfClass && flags & (Method | Accessor));
  }
}

const partsOf = (type: ts.Type) => (type.isIntersection() ? type.types : [type]);

/** Returns a template literal type's pattern. Only the template's fixed parts are checked. */
function patternOf(type: ts.Type): string {
  const { texts } = type as ts.TemplateLiteralType;
  return `^${texts.map((text) => text.replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&')).join('[\\s\\S]*')}$`;
}
