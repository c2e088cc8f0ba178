import { MemoryQueue } from '../shared/transport2.js';
export { memoryTransport } from '../shared/transport2.js';
import { LONGEST_TIMER_MS } from '../shared/boundary.js';
import { workerSettings, ConcurrencyGate, Supervisor } from '../shared/transport.js';
export { memoryStore } from '../shared/memory.js';
export { testContext } from '../shared/consumer.js';

/** Feeds an in-memory queue to a consumer. It takes the options that all brokers' workers share. */
async function memoryWorker(queue, options) {
    if (!(queue instanceof MemoryQueue)) {
        throw new TypeError('memoryWorker needs a memoryTransport() as its first argument.');
    }
    const settings = workerSettings(options);
    const { consumer, report } = settings;
    const gate = new ConcurrencyGate(settings);
    const supervisor = new Supervisor(settings);
    const signal = supervisor.stopping;
    // Like a connection to a broker, a running worker keeps the process alive.
    const keepAlive = setInterval(() => { }, LONGEST_TIMER_MS);
    // The message is chosen only after any wait for the rate limit, so it stays `ready` until then.
    const deliverNext = async () => {
        const { next } = queue;
        if (!next || !consumer.isReady)
            return;
        let handling;
        const process = (body, delivery = {}) => new Promise((settle, fail) => {
            handling = supervisor.handle(body, delivery, settle).catch(fail);
        });
        await queue.deliver(next, { process }).catch(report);
        await handling;
    };
    const run = async () => {
        while (!signal.aborted) {
            await gate.room();
            await consumer.ready({ signal });
            if (!queue.next)
                await queue.changed(signal);
            else
                await new Promise((started) => {
                    const task = () => {
                        const delivery = deliverNext();
                        started();
                        return delivery;
                    };
                    void gate.run(task, signal, async () => started());
                });
        }
    };
    const running = run().catch((error) => signal.aborted || report(error));
    return supervisor.worker(running.then(() => gate.idle()).then(() => clearInterval(keepAlive)));
}

export { memoryWorker };
