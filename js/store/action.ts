// What the calls by which an operator changes the store have in common.
import { checkName, optionalObject, refuseUnknown } from '../options.js';

/** The options of every operator call that changes the store. */
export interface ActionOptions {
  /**
   * Who takes the action, such as a user name. It is recorded in the history, and stays there even
   * after erasure. Default: no name is recorded.
   */
  readonly actor?: string | undefined;
  /** If true, the call reports what would happen and changes nothing. Default false. */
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
