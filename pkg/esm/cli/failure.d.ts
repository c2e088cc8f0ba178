import type { InvalidMessageError } from '../boundary/errors.js';
import type { Result } from './output.js';
import type { SavedMessage } from './read-messages.js';
/** A refused message, as `--json` prints it and as people read it. */
export declare function describeFailure(saved: SavedMessage, error: InvalidMessageError): Result;
