// Records an operator's decision on whether an uncertain step took effect.
import { refuseUnknown } from '../options.js';
import { type ActionOptions, actionOf } from './action.js';
import { type DeadLetterFilter, narrowSelectionOf } from './dead-letter-filter.js';
import { type DeadLetter, openLetters, show } from './dead-letters.js';
import type { Desk } from './desk.js';
import type { ResolveCommand } from './operator-commands.js';
import { toStored } from './results.js';

/**
 * An operator's decision about a step whose outcome is unknown, for `store.deadLetters.resolve`.
 */
export interface Resolution extends Pick<ActionOptions, 'actor'> {
  /**
   * Whether the step's effect happened. After a redrive, the step's function is called again only
   * if this was `'not-sent'`.
   */
  readonly as: 'sent' | 'not-sent';
  /**
   * The step's name. Default: the job's only uncertain step. It is required if there are several.
   */
  readonly step?: string | undefined;
  /**
   * With `'sent'`, the value that `ctx.once` is to return, such as the provider's id. Default
   * undefined.
   */
  readonly result?: unknown;
  /**
   * The letter's `lastSeenAt` when you asked the provider. If the job has failed again since then,
   * the answer is about an earlier call, and is not recorded.
   */
  readonly asOf?: Date | undefined;
}

/** The result of `store.deadLetters.resolveAll`. */
export interface ResolveReport {
  readonly resolved: { readonly id: string; readonly step: string }[];
  /** The letters that were left unchanged. Later releases may add reasons. */
  readonly skipped: {
    readonly id: string;
    readonly reason: 'SEVERAL_STEPS' | 'NO_LONGER_UNCERTAIN' | 'FAILED_AGAIN';
    readonly detail?: string;
  }[];
}

function resolveCommandOf(
  resolution: Resolution,
  call: string,
): Omit<ResolveCommand, 'id' | 'step'> {
  const { as, step, result, asOf, actor, ...rest } = resolution;
  refuseUnknown(rest, call);
  if (as !== 'sent' && as !== 'not-sent') throw new TypeError("as must be 'sent' or 'not-sent'.");
  if (as === 'not-sent' && result !== undefined) {
    throw new TypeError('A step that was not sent has no result.');
  }
  if (asOf !== undefined && !(asOf instanceof Date && asOf.getTime() >= 0)) {
    throw new TypeError('asOf must be a valid Date.');
  }
  return {
    type: 'resolve',
    as,
    result: toStored(result),
    asOf: asOf?.getTime(),
    actor: actionOf({ actor }, call).actor,
  };
}

const FAILED_AGAIN = 'It has failed again since. Ask the provider about the new call.';

const hasFailedAgain = ({ lastSeenAt }: DeadLetter, { asOf }: Resolution) =>
  asOf !== undefined && lastSeenAt > asOf;

/** Returns the name of the step that it resolved. */
export async function resolve(desk: Desk, id: string, resolution: Resolution) {
  const command = resolveCommandOf(resolution, 'resolve');
  const letter = await show(desk, id);
  if (!letter) throw new Error(`There is no dead letter ${id}.`);
  if (hasFailedAgain(letter, resolution))
    throw new Error(`Dead letter ${id} is not resolved. ${FAILED_AGAIN}`);
  const { uncertainSteps } = letter;
  const { step: named } = resolution;
  if (named === undefined && uncertainSteps.length > 1) {
    throw new Error(
      `Dead letter ${id} has several uncertain steps. Name one of: ${uncertainSteps.join(', ')}.`,
    );
  }
  const step = named ?? uncertainSteps[0];
  if (await desk.ledger.run({ ...command, id: letter.id, step })) return step;
  throw new Error(
    `Dead letter ${id} has no uncertain step${named === undefined ? '' : ` '${named}'`}. An answer that was recorded is final.`,
  );
}

export async function resolveAll(
  desk: Desk,
  filter: DeadLetterFilter,
  options: Resolution & ActionOptions,
): Promise<ResolveReport> {
  const selection = narrowSelectionOf(filter, 'resolveAll');
  const { dryRun, ...resolution } = { ...options };
  const command = resolveCommandOf(resolution, 'resolveAll');
  const { isDryRun } = actionOf({ dryRun }, 'resolveAll');
  const { step: named } = resolution;
  if (named !== undefined && typeof named !== 'string')
    throw new TypeError('step must be a string.');
  const report: ResolveReport = { resolved: [], skipped: [] };
  const { letters } = await openLetters(desk, selection);
  for await (const letter of letters) {
    const { id, uncertainSteps } = letter;
    const steps = uncertainSteps.filter((name) => name === (named ?? name));
    if (steps.length === 0) {
      // A filter may match more than was meant, but a letter that is named is meant.
      const detail = `It has no uncertain step${named === undefined ? '' : ' of that name'}.`;
      if (filter.ids) report.skipped.push({ id, reason: 'NO_LONGER_UNCERTAIN', detail });
      continue;
    }
    const [step] = steps;
    if (steps.length > 1) {
      report.skipped.push({ id, reason: 'SEVERAL_STEPS', detail: steps.join(', ') });
    } else if (hasFailedAgain(letter, resolution)) {
      report.skipped.push({ id, reason: 'FAILED_AGAIN', detail: FAILED_AGAIN });
    } else if (isDryRun || (await desk.ledger.run({ ...command, id, step }))) {
      report.resolved.push({ id, step });
    } else {
      report.skipped.push({ id, reason: 'NO_LONGER_UNCERTAIN' });
    }
  }
  return report;
}
