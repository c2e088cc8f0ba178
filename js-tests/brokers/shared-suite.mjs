// What every broker must do. A broker's own test file adds what only that broker does.

import { adapterSuite } from './adapter-suite.mjs';
import { offloadSuite } from './offload-suite.mjs';
import { outboxSuite } from './outbox-suite.mjs';
import { routerSuite } from './router-suite.mjs';
import { serviceSuite } from './service-suite.mjs';
import { useServer } from './setup.mjs';

/** `name` is that of the driver's file. Returns the `setup` for further tests. */
export function sharedSuite(driver, name) {
  const setup = useServer(driver);
  adapterSuite(setup);
  routerSuite(setup);
  serviceSuite(setup);
  offloadSuite(setup);
  outboxSuite(setup, name);
  return setup;
}
