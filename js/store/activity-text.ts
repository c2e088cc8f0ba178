// Describes a consumer's activity in sentences, for both the command line and the console.
import type { Activity } from './pulses.js';
import { counted, errorText, moment } from './wording.js';

export function activityText(activity: Activity, now: number): string[] {
  const { condition, failingSince, failures, workers, pausedTenants } = activity;
  const { alive, paused, rateLimited, lastSeenAt } = workers;
  const ofAlive = (count: number) => `${count} of ${counted(alive, 'worker')}`;
  const trouble = condition === 'rate-limited' ? 'Rate-limited' : 'Failing';
  const lastSeen = moment(lastSeenAt, now);
  return [
    condition === 'absent' && `No worker is running. The last was seen at ${lastSeen}.`,
    failingSince && `${trouble} since ${moment(failingSince, now)}: no attempt has completed.`,
    ...failures.map(
      ({ count, error }) => `${counted(count, 'attempt')} failed with ${errorText(error)}.`,
    ),
    paused > 0 &&
      `Paused by the breaker: ${ofAlive(paused)}. Each tries a job now and then, and goes on when one completes.`,
    rateLimited > 0 && `Waiting out a rate limit: ${ofAlive(rateLimited)}.`,
    pausedTenants > 0 && `The jobs of ${counted(pausedTenants, 'tenant')} are held back.`,
    alive > 0 && paused + rateLimited === 0 && `${counted(alive, 'worker')} alive.`,
    alive === 0 && condition !== 'absent' && `The last delivery was at about ${lastSeen}.`,
  ].filter((sentence) => typeof sentence === 'string');
}
