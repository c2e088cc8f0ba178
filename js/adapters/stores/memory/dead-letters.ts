import { groupsOf, isSelected } from '../../../store/cause.js';
import type { Selection } from '../../../store/dead-letter-filter.js';
import type { DeadLetter, DeadLetterRecords } from '../../../store/dead-letters.js';
import {
  compact,
  hex,
  isUncertain,
  type Job,
  type Letter,
  subjectsOf,
  type Tables,
} from './tables.js';

export function deadLetterRecords(tables: Tables): DeadLetterRecords {
  function select(selection: Selection, state = 'open'): DeadLetter[] {
    const { subjectHash } = selection;
    return [...tables.letters.values()]
      .filter((letter) => state === 'any' || letter.state === state)
      .filter((letter) => !subjectHash || subjectsOf(letter).includes(hex(subjectHash)))
      .map(toDeadLetter)
      .filter((letter) => isSelected(letter, selection));
  }

  const uncertainSteps = (letter: Letter) =>
    stepsInOrder(tables.jobOf(letter)).flatMap(([name, step]) => (isUncertain(step) ? name : []));

  function toDeadLetter(letter: Letter): DeadLetter {
    const { id, consumer, reason, state, jobKey, version, bytes, deliveries } = letter;
    const { type, identifiers, messageId, correctedBody } = letter.personal;
    const { error, issues, hint } = letter.diagnosis;
    return {
      id,
      consumer,
      ...(type !== undefined && { type }),
      reason,
      state,
      jobKey,
      identifiers: { ...identifiers },
      messageId,
      version,
      bytes,
      deliveries,
      createdAt: new Date(letter.createdAt),
      lastSeenAt: new Date(letter.lastSeenAt),
      error: error && { ...error },
      issues: issues.map(compact),
      hint,
      uncertainSteps: uncertainSteps(letter),
      ...(correctedBody && { isCorrected: true }),
    };
  }

  return {
    summary: async (selection) => groupsOf(select(selection)),
    async list(selection, { state, isNewestFirst, after, limit }) {
      const letters = select(selection, state);
      if (isNewestFirst) letters.reverse();
      const isLater = (id: string) => (Number(id) - Number(after)) * (isNewestFirst ? -1 : 1) > 0;
      return letters.filter(({ id }) => after === undefined || isLater(id)).slice(0, limit);
    },
    async show(id, withBody) {
      const letter = tables.letters.get(id);
      if (!letter) return undefined;
      const { body, correctedBody, errorMessage, stack, resend } = withBody ? letter.personal : {};
      return {
        ...toDeadLetter(letter),
        ...(body && { body: Buffer.from(body) }),
        ...(correctedBody && { correctedBody: Buffer.from(correctedBody) }),
        ...(errorMessage && { errorMessage }),
        ...(stack && { stack }),
        ...(resend && { resend }),
      };
    },
    async events(id) {
      const events = tables.trail.map(({ event }) => event);
      return structuredClone(events.filter(({ deadLetterId }) => deadLetterId === id));
    },
    async discard(selection, actor) {
      const letters = select(selection).map(({ id }) => tables.letters.get(id) as Letter);
      for (const letter of letters) {
        const { body, correctedBody, errorMessage, stack, resend, ...kept } = letter.personal;
        Object.assign(letter, { state: 'discarded', personal: kept });
        const job = tables.jobOf(letter);
        if (job?.state === 'waiting') {
          Object.assign(job, { state: 'dead-lettered', reason: letter.reason });
        }
        tables.addToTrail(letter, { event: 'discarded', deadLetterId: letter.id, actor });
      }
      return letters.length;
    },
    async resolve({ id, step: name, as, result, actor }) {
      const letter = tables.letters.get(id);
      const step = letter && tables.jobOf(letter)?.steps.get(name);
      if (!step || !isUncertain(step)) return false;
      step.openCalls.clear();
      if (as === 'sent') Object.assign(step, { finishedAt: tables.now(), result });
      tables.addToTrail(letter, {
        event: 'resolved',
        deadLetterId: id,
        step: name,
        resolvedAs: as,
        actor,
      });
      return true;
    },
    async correct(command) {
      const { id, body, key, resend, subjectHash, tombstone, actor } = command;
      const letter = tables.letters.get(id);
      if (tombstone && tables.tombstones.has(hex(tombstone))) return 'erased';
      if (letter?.state !== 'open') return 'not-open';
      if (command.isDryRun) return 'corrected';
      const { personal } = letter;
      letter.jobKey = hex(key);
      Object.assign(personal, { correctedBody: Buffer.from(body), resend });
      if (subjectHash)
        personal.addedSubjects = [...(personal.addedSubjects ?? []), hex(subjectHash)];
      const job = tables.jobOf(letter);
      if (job) {
        job.version = command.version;
        job.contentHashes = [hex(command.contentHash), hex(command.comparableHash)];
      }
      tables.addToTrail(letter, { event: 'corrected', deadLetterId: id, actor });
      return 'corrected';
    },
    async reopen(id) {
      const letter = tables.letters.get(id);
      if (letter?.state !== 'open' || uncertainSteps(letter).length > 0) return undefined;
      const job = tables.jobOf(letter);
      if (job?.state === 'dead-lettered' || job?.state === 'waiting') {
        const now = tables.now();
        Object.assign(job, { state: 'waiting', token: undefined, reason: undefined });
        Object.assign(job, {
          attempts: 0,
          deferrals: 0,
          openedAt: now,
          dueAt: now,
          updatedAt: now,
        });
      }
      const { body = '', correctedBody = body, resend = {} } = letter.personal;
      return { deliveries: letter.deliveries, body: Buffer.from(correctedBody), resend };
    },
    async markRedriven(id, deliveries, actor) {
      const letter = tables.letters.get(id);
      if (!letter) return;
      if (letter.state === 'open' && letter.deliveries === deliveries) letter.state = 'redriven';
      tables.addToTrail(letter, { event: 'redriven', deadLetterId: id, actor });
    },
  };
}

export function stepsInOrder(job: Job | undefined) {
  return [...(job?.steps ?? [])].sort(
    ([a, first], [b, second]) => first.startedAt - second.startedAt || (a < b ? -1 : 1),
  );
}
