// The audit trail of a job or a dead letter.
import type { HistoryEvent } from '../../store/audit.js';
import { duration, errorText, pathText } from '../../store/wording.js';
import { code, emptyNote, stateBadge, table } from '../components.js';
import { type Content, figure, html, time } from '../markup.js';
import { letterLink } from './causes.js';

/**
 * A job that is deferred for days has thousands of events, so only the earliest and latest are
 * shown.
 */
const SHOWN_AT_EACH_END = 50;

/** `ownLetter` is the dead letter whose page this is, and so needs no link. */
export function timeline(events: readonly HistoryEvent[], ownLetter?: string): Content {
  if (events.length === 0) return emptyNote('Nothing is on record.');
  const omitted = Math.max(0, events.length - 2 * SHOWN_AT_EACH_END);
  return [
    table(events.toSpliced(SHOWN_AT_EACH_END, omitted), [
      { label: 'Time', kind: 'short', cell: ({ at }) => time(at) },
      { label: 'Event', kind: 'short', cell: ({ event }) => stateBadge(event) },
      { label: 'Attempt', kind: 'short', needsLabel: true, cell: ({ attempt }) => attempt },
      { label: 'Details', cell: (event) => detailsOf(event, ownLetter) },
      { label: 'Message id', needsLabel: true, cell: ({ messageId }) => code(messageId) },
    ]),
    omitted > 0 &&
      emptyNote(
        `After the first ${SHOWN_AT_EACH_END} events, ${figure(omitted)} are not shown. The history command prints them all.`,
      ),
  ];
}

function detailsOf(event: HistoryEvent, ownLetter: string | undefined): Content {
  const { reason, paths, delayMs, step, deadLetterId, actor } = event;
  const parts = [
    reason,
    code(paths?.length ? paths.map(pathText).join(' ') : errorText(event.error)),
    delayMs !== undefined && delayMs > 0 && `next in ${duration(delayMs)}`,
    step && html`step ${code(step)} as ${event.resolvedAs}`,
    deadLetterId && deadLetterId !== ownLetter && letterLink(deadLetterId),
    actor && html`by <b><bdi>${actor}</bdi></b>`,
  ].filter(Boolean);
  return parts.length > 0 ? parts.map((part) => html`<span class="pair">${part}</span> `) : '';
}
