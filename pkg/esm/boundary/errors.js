import { shareAcrossCopies } from './brand.js';
/** A message that breaks its contract. Retrying cannot help. It holds no value from the message. */
export class InvalidMessageError extends Error {
    constructor({ message, ...facts }) {
        super(message);
        Object.assign(this, facts);
    }
}
InvalidMessageError.prototype.name = 'InvalidMessageError';
shareAcrossCopies(InvalidMessageError, 'InvalidMessageError');
/** A mistake in a contract. It is a bug in the program, and says nothing about any message. */
export class ContractDefinitionError extends Error {
}
ContractDefinitionError.prototype.name = 'ContractDefinitionError';
shareAcrossCopies(ContractDefinitionError, 'ContractDefinitionError');
const details = new WeakMap();
/** Offsets are kept only if they count in bytes that the caller has. */
export function toError(rejection, source) {
    const { offset, ...withoutOffset } = rejection;
    const issues = rejection.issues.map(({ path, keyword, message }) => ({ path, keyword, message }));
    const error = new InvalidMessageError({
        ...(source === 'body' ? rejection : withoutOffset),
        issues,
    });
    details.set(error, source === 'body'
        ? rejection.issues
        : rejection.issues.map(({ maskedPath }) => ({ maskedPath })));
    return error;
}
/** One for each of the error's issues. An error made elsewhere has its paths masked whole. */
export function issueDetails(error) {
    return (details.get(error) ??
        error.issues.map(({ path }) => ({ maskedPath: path.replace(/[^/]+/g, '*') })));
}
