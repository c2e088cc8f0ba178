// What a consumer tells its user: audit records, errors, and process warnings.
import type { Clock } from '../clock.js';
import type { AuditEntry, AuditRecord } from '../store/audit.js';
import type { MessageFacts } from '../store/commands.js';
import { callAuditHook } from '../telemetry/audit.js';
import { emitWarning } from '../warnings.js';
import { summarize } from './failure.js';
import type { Heart } from './heart.js';
import type { ConsumerSettings } from './options.js';
import type { Observation } from './telemetry.js';

export type Warn = (code: string, text: string) => void;

const QUIET_MS = 60_000;

/**
 * Emits process warnings for problems that an outcome cannot show, at most once a minute for each
 * code.
 */
export function createWarn(consumer: string, clock: Clock): Warn {
  const quietUntil = new Map<string, number>();
  return (code, text) => {
    if (clock.monotonic() < (quietUntil.get(code) ?? 0)) return;
    quietUntil.set(code, clock.monotonic() + QUIET_MS);
    emitWarning(code, `Consumer ${consumer}: ${text}`);
  };
}

interface DeliveryEvent extends AuditEntry, Pick<AuditRecord, 'deadLetterId'> {
  readonly isNewDeadLetter?: boolean;
  /** The thrown value that `error` summarizes. */
  readonly thrown?: unknown;
  /** What the handler threw after a transaction had completed its job. */
  readonly afterCommit?: { readonly error: unknown };
}

/** Reports an event of one delivery to the user's hooks, to telemetry and to the pulse. */
export type DeliveryReport = (entry: DeliveryEvent) => void;

export function createReport(
  {
    settings: { clock, onAudit, onError },
    warn,
    heart,
  }: { settings: ConsumerSettings; warn: Warn; heart: Heart },
  facts: MessageFacts,
  observation: Observation | undefined,
): DeliveryReport {
  if (!observation && !onAudit && !onError) return (entry) => heart.count(entry);
  // Each hook gets a copy, because parts of the record may still be waiting to be stored.
  const call = (hook: (record: AuditRecord) => unknown, record: AuditRecord, name: string) =>
    void callAuditHook(hook, structuredClone(record), (thrown) => {
      const code = name === 'onAudit' ? 'AUDIT_HOOK_FAILED' : 'ERROR_HOOK_FAILED';
      warn(code, `${name} threw ${summarize(thrown).name}. No outcome is changed.`);
    });

  return ({ isNewDeadLetter = false, thrown, afterCommit, ...entry }) => {
    heart.count(entry);
    const { consumer, key, identifiers, version, bytes, messageId } = facts;
    const at = new Date(clock.now());
    const jobKey = key;
    const record = { at, consumer, jobKey, identifiers, version, bytes, messageId, ...entry };
    observation?.record(record, isNewDeadLetter);
    if (onAudit) call(onAudit, record, 'onAudit');
    const hasFailed = entry.error && entry.event !== 'completed' && entry.reason !== 'SNOOZED';
    if (onError && hasFailed) call((info) => onError(thrown, info), record, 'onError');
    if (onError && afterCommit) call((info) => onError(afterCommit.error, info), record, 'onError');
  };
}
