// What the calls by which an operator changes the store have in common.
import { checkName, optionalObject, refuseUnknown } from '../options.js';

export interface ActionOptions {
  /** Who takes the action, such as a user name. It is kept in the history, even after erasure. */
  readonly actor?: string | undefined;
  /** Reports what would happen, and changes nothing. */
  readonly dryRun?: boolean | undefined;
}

export interface Action {
  readonly actor: string | undefined;
  readonly isDryRun: boolean;
}

export function actionOf(options: ActionOptions | undefined, call: string): Action {
  optionalObject(options, `${call}'s options`, '{ dryRun: true }');
  const { actor, dryRun = false, ...rest } = options ?? {};
  refuseUnknown(rest, call);
  if (actor !== undefined) checkName(actor, 'actor');
  if (typeof dryRun !== 'boolean') throw new TypeError('dryRun must be true or false.');
  return { actor, isDryRun: dryRun };
}
