export { clock$LONGEST_TIMER_MS as LONGEST_TIMER_MS } from './boundary/bundle.js';
export { clock$systemClock as systemClock } from './boundary/bundle.js';
export { clock$sleep as sleep } from './boundary/bundle.js';
