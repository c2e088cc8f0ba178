// One face for all brokers, for the shared suite and the chaos run. A driver has `skip`,
// `textOf(native)`, `startServer()` and `connect(port, { redeliverAfterMs })`, where the last is how
// soon a dead worker's message returns. A connection has:
//
//   createQueue()            a new queue, as the string that the other calls take
//   transport(queue, options), worker(queue, options)
//   sendRaw(queue, texts)    publishes as a stranger would, past every check of ours
//   backlog(queue)           how many messages the broker may still deliver
//   close()
export const BROKERS = ['bullmq', 'rabbitmq', 'sqs', 'kafka', 'pubsub'];

/** Loads only the one, because loading a driver installs its server. */
export const loadDriver = (name) => import(`./${name}.mjs`);
