import { emitWarning } from '../../warnings.js';
import {
  ContractDefinitionError,
  ContractOptionError,
  type InvalidMessageError,
} from '../errors.js';
import { type Binding, compile, defaults } from '../wasm/core.js';
import { isStrict, toContractFile } from './contract-file.js';
import type {
  Contract,
  ContractDefinition,
  ContractFile,
  DefineContract,
} from './contract-types.js';
import { type ContractCode, Conversion } from './conversion.js';
import { keyFields, subjectField } from './fields.js';

/** Each copy of the package has its own symbol, because it has its own WebAssembly instance. */
const BINDING = Symbol('binding');
/** Global symbols, so that a contract defined through `import` also works through `require`. */
const FILE = Symbol.for('queue-contract.file');
const CODE = Symbol.for('queue-contract.code');

type Bound = Contract & { [BINDING]?: ContractBinding; [FILE]?: string; [CODE]?: ContractCode };

export interface ContractBinding extends Binding {
  /** The file, parsed and frozen. */
  readonly settings: ContractFile;
  conversion: Conversion | undefined;
}

/** The settings that a derived contract inherits, but that the contract file does not hold. */
type Inherited = Pick<ContractDefinition, 'parse' | 'upgrade'>;

const releaseWhenCollected = new FinalizationRegistry<Binding>((binding) =>
  binding.core?.release(binding),
);
const fromOtherCopies = new WeakMap<Contract, ContractBinding>();
const MAX_REMEMBERED_WARNINGS = 1000;
const emittedWarnings = new Set<string>();

/**
 * Defines a contract: the schemas and limits that producers and consumers of a message share. A
 * mistake in the definition throws here, not when the first message arrives.
 */
export const defineContract = ((definition: ContractDefinition) => {
  if (typeof definition !== 'object' || definition === null) {
    throw new ContractDefinitionError('A contract is defined by an object: { name, versions }');
  }
  return define(definition, isStrict(definition));
}) as DefineContract;

/**
 * Makes a contract without converting or compiling it. The built-in contracts use this so that
 * importing the package is fast. So do contracts that are only passed to the compatibility prover,
 * which compiles them itself. `toJSON()` keeps the options in the order given.
 */
export function uncheckedContract({ name, versions, schema, ...options }: ContractFile): Contract {
  const { versionField, ...last } = defaults;
  const file = deepFreeze({
    name,
    versionField,
    ...options,
    ...last,
    ...options,
    versions,
    schema,
  });
  return assemble(uncompiledBinding(JSON.stringify(file), file), {}, []);
}

/** Refuses every message, whatever it holds. */
export function refusingContract(name: string, refusal: () => InvalidMessageError): Contract {
  const file = uncheckedContract({ name, schema: {} }).toJSON();
  const binding = uncompiledBinding(JSON.stringify(file), file);
  const code = { parsers: new Map(), upgrades: new Map(), refusal };
  binding.conversion = Conversion.of(binding, file, code);
  return assemble(binding, {}, [], code);
}

export function isContract(value: unknown): value is Contract {
  return typeof value === 'object' && value !== null && FILE in value;
}

export function bindingOf(contract: Contract): ContractBinding {
  return (contract as Bound | null)?.[BINDING] ?? bindFromOtherCopy(contract);
}

function bindFromOtherCopy(contract: Bound): ContractBinding {
  const file = contract?.[FILE];
  if (file === undefined) {
    if (typeof Object(contract).contractFor === 'function') {
      throw new TypeError(
        'This takes one contract, and not a catalog: use catalog.contractFor(type)',
      );
    }
    const rule = 'must be a built-in one, or come from defineContract()';
    throw new TypeError(`The contract ${contract === undefined ? 'is undefined. It ' : ''}${rule}`);
  }
  let binding = fromOtherCopies.get(contract);
  if (binding === undefined) {
    binding = uncompiledBinding(file, JSON.parse(file));
    const code = contract[CODE];
    compile(binding);
    if (code) binding.conversion = Conversion.of(binding, binding.settings, code);
    fromOtherCopies.set(contract, binding);
    releaseWhenCollected.register(contract, binding);
  }
  return binding;
}

function define(definition: ContractDefinition, isStrictByDefault: boolean): Contract {
  const label = typeof definition.name === 'string' ? `Contract "${definition.name}"` : 'Contract';
  try {
    const { file, code, warnings: lost } = toContractFile(definition, isStrictByDefault);
    // Copy the settings, since the caller may later change its arrays. The schemas are already
    // copies.
    const { versions, schema, refs, ...settings } = file;
    const copied = deepFreeze(JSON.parse(JSON.stringify(settings)));
    const binding = uncompiledBinding(JSON.stringify(file), { ...copied, versions, schema, refs });
    const warnings = [...new Set([...lost, ...compile(binding)])];
    binding.conversion = Conversion.of(binding, binding.settings, code);
    for (const warning of warnings) warnOnce(`${label}, ${warning}`);
    const upgrade = Object.fromEntries([...code.upgrades].map(([from, { run }]) => [from, run]));
    return assemble(binding, { parse: definition.parse, upgrade }, warnings, code);
  } catch (error) {
    if (!(error instanceof ContractDefinitionError)) throw error;
    const Mistake = error instanceof TypeError ? ContractOptionError : ContractDefinitionError;
    throw new Mistake(`${label}: ${error.message}`, error.cause ? { cause: error.cause } : {});
  }
}

function uncompiledBinding(file: string, settings: ContractFile): ContractBinding {
  return {
    file,
    core: undefined,
    slot: 0,
    takesNativeValues: false,
    settings,
    conversion: undefined,
  };
}

function deepFreeze<Value>(value: Value): Value {
  if (typeof value === 'object' && value !== null) Object.values(value).forEach(deepFreeze);
  return Object.freeze(value);
}

function assemble(
  binding: ContractBinding,
  inherited: Inherited,
  warnings: string[],
  code?: ContractCode,
): Contract {
  const file = binding.settings;
  const versions = Object.freeze(file.versions ?? {});

  function derive(changes: Partial<ContractDefinition>): Contract {
    if (typeof changes !== 'object' || changes === null) {
      throw new ContractDefinitionError('with() takes an object of the settings to change');
    }
    const definition = { ...file, ...inherited, ...changes };
    if (code?.upgrades.size) delete definition.upgradedVersions;
    if (changes.versions) definition.versions = { ...versions, ...changes.versions };
    if (changes.upgrade && typeof changes.upgrade === 'object') {
      definition.upgrade = { ...inherited.upgrade, ...changes.upgrade };
    }
    return define(definition, isStrict(file));
  }

  const contract = {
    name: file.name,
    formerNames: file.formerNames ?? Object.freeze([]),
    versions,
    schema: file.schema,
    versionField: file.versionField,
    defaultVersion: file.defaultVersion,
    publishVersions: file.publishVersions ?? Object.freeze(Object.keys(versions).map(Number)),
    idempotencyKey: keyFields(file),
    subject: subjectField(file),
    auditFields: file.auditFields ?? Object.freeze([]),
    maxBytes: file.maxBytes,
    warnings: Object.freeze(warnings),
  };
  Object.defineProperties(contract, {
    with: { value: derive },
    toJSON: { value: (): ContractFile => JSON.parse(binding.file) },
    [BINDING]: { value: binding },
    [FILE]: { value: binding.file },
    [CODE]: { value: code },
  });
  releaseWhenCollected.register(contract, binding);
  return Object.freeze(contract) as Contract;
}

function warnOnce(warning: string): void {
  if (emittedWarnings.has(warning)) return;
  if (emittedWarnings.size === MAX_REMEMBERED_WARNINGS) emittedWarnings.clear();
  emittedWarnings.add(warning);
  emitWarning('QUEUE_CONTRACT_UNENFORCED', warning, 'ContractWarning');
}
