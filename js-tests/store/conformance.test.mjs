// What every store must do. A consumer drives it, on a clock that moves only when a test says so.
import { describe } from 'node:test';
import { virtualClock } from '../support/virtual-clock.mjs';
import { deadLetters } from './conformance/dead-letters.mjs';
import { failures } from './conformance/failures.mjs';
import { leases } from './conformance/leases.mjs';
import { outcomes } from './conformance/outcomes.mjs';
import { payloads } from './conformance/payloads.mjs';
import { redrive } from './conformance/redrive.mjs';
import { removal } from './conformance/removal.mjs';
import { status } from './conformance/status.mjs';
import { steps } from './conformance/steps.mjs';
import { inMemory, onPGlite, onPostgresJs, onServer } from './setup.mjs';

const PARTS = [outcomes, failures, leases, steps, deadLetters, redrive, payloads, removal, status];

function conformance(open) {
  for (const part of PARTS) describe(part.name, () => part(open));
}

inMemory(conformance);
onPGlite(conformance, virtualClock);
onServer(conformance, virtualClock);
onPostgresJs(conformance, virtualClock);
