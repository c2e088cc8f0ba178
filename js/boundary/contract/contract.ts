import { ContractDefinitionError } from '../errors.js';
import { type Binding, compile } from '../wasm/core.js';
import { toContractFile } from './contract-file.js';
import type {
  Contract,
  ContractDefinition,
  ContractFile,
  DefineContract,
} from './contract-types.js';

/** Private to this copy of the package, as its WebAssembly instance is. */
const BINDING = Symbol('binding');
/** Shared, so that a contract defined through `import` also works through `require`. */
const FILE = Symbol.for('queue-contract.file');

type Bound = Contract & { [BINDING]?: Binding; [FILE]?: string };

const dropped = new FinalizationRegistry<Binding>((binding) => binding.core?.release(binding));
const fromOtherCopies = new WeakMap<Contract, Binding>();
const MAX_REMEMBERED_WARNINGS = 1000;
const emitted = new Set<string>();

/** Defines a contract. A mistake in it throws here, and not with the first message. */
export const defineContract = ((definition: ContractDefinition) => {
  if (typeof definition !== 'object' || definition === null) {
    throw new ContractDefinitionError('A contract is defined by an object: { name, versions }');
  }
  return define(definition);
}) as DefineContract;

/** For our own contracts, which need no check, so that importing the package compiles nothing. */
export function builtInContract(definition: ContractDefinition): Contract {
  const { file } = toContractFile(definition);
  return assemble(file, unbound(file), undefined, []);
}

export function bindingOf(contract: Contract): Binding {
  return (contract as Bound | null)?.[BINDING] ?? adopt(contract);
}

function adopt(contract: Bound): Binding {
  const file = contract?.[FILE];
  if (file === undefined) {
    throw new TypeError('The contract must be a built-in one, or come from defineContract()');
  }
  let binding = fromOtherCopies.get(contract);
  if (binding === undefined) {
    binding = { file, core: undefined, slot: 0 };
    fromOtherCopies.set(contract, binding);
    dropped.register(contract, binding);
  }
  return binding;
}

type Formats = ContractDefinition['formats'];

function define(definition: ContractDefinition, baseFormats?: Formats): Contract {
  const label = typeof definition.name === 'string' ? `Contract "${definition.name}"` : 'Contract';
  try {
    const { file, warnings: lost } = toContractFile(definition, baseFormats);
    const binding = unbound(file);
    const warnings = [...new Set([...lost, ...compile(binding)])];
    for (const warning of warnings) warnOnce(`${label}, ${warning}`);
    return assemble(file, binding, definition.formats, warnings);
  } catch (error) {
    if (!(error instanceof ContractDefinitionError)) throw error;
    throw new ContractDefinitionError(
      `${label}: ${error.message}`,
      error.cause ? { cause: error.cause } : {},
    );
  }
}

function unbound(file: ContractFile): Binding {
  return { file: JSON.stringify(file), core: undefined, slot: 0 };
}

/** `formats` is what a derived contract inherits: nothing, while it is only the default. */
function assemble(
  draft: ContractFile,
  binding: Binding,
  formats: Formats,
  warnings: string[],
): Contract {
  // The settings are copied, since the caller may change their lists. The schemas are ours already.
  const { versions: schemas, schema, refs, ...settings } = draft;
  const copied = JSON.parse(JSON.stringify(settings), (_, value) => Object.freeze(value));
  const file: ContractFile = { ...copied, versions: schemas, schema, refs };
  const versions = Object.freeze(schemas ?? {});

  function derive(changes: Partial<ContractDefinition>): Contract {
    if (typeof changes !== 'object' || changes === null) {
      throw new ContractDefinitionError('with() takes an object of the settings to change');
    }
    const definition = { ...file, formats, ...changes };
    if (changes.versions) definition.versions = { ...versions, ...changes.versions };
    return define(definition, file.formats);
  }

  const contract = {
    name: file.name,
    versions,
    schema: file.schema,
    versionField: file.versionField,
    defaultVersion: file.defaultVersion,
    publishVersions: file.publishVersions ?? Object.freeze(Object.keys(versions).map(Number)),
    idempotencyKey: file.idempotencyKey,
    subject: file.subject,
    auditFields: file.auditFields ?? Object.freeze([]),
    maxBytes: file.maxBytes,
    warnings: Object.freeze(warnings),
  };
  Object.defineProperties(contract, {
    with: { value: derive },
    toJSON: { value: (): ContractFile => JSON.parse(binding.file) },
    [BINDING]: { value: binding },
    [FILE]: { value: binding.file },
  });
  dropped.register(contract, binding);
  return Object.freeze(contract) as Contract;
}

function warnOnce(warning: string): void {
  if (emitted.has(warning)) return;
  if (emitted.size === MAX_REMEMBERED_WARNINGS) emitted.clear();
  emitted.add(warning);
  process.emitWarning(warning, { type: 'ContractWarning', code: 'QUEUE_CONTRACT_UNENFORCED' });
}
