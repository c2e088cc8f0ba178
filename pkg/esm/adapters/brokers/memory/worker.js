import { LONGEST_TIMER_MS } from '../../../clock.js';
import { ConcurrencyGate } from '../../../transport/concurrency-gate.js';
import { workerSettings } from '../../../transport/worker.js';
import { MemoryQueue } from './transport.js';
/** Feeds an in-memory queue to a consumer, with the options of the brokers' workers. */
export async function memoryWorker(queue, options) {
    if (!(queue instanceof MemoryQueue)) {
        throw new TypeError('memoryWorker needs a memoryTransport() as its first argument.');
    }
    const settings = workerSettings(options);
    const { consumer, report } = settings;
    const gate = new ConcurrencyGate(settings);
    const stopping = new AbortController();
    const { signal } = stopping;
    // Like a connection to a broker, a running worker keeps the process alive.
    const keepAlive = setInterval(() => { }, LONGEST_TIMER_MS);
    // The message is chosen only now, after the rate limit's wait, so until then it stays ready.
    const deliverNext = async () => {
        const { next } = queue;
        if (next && consumer.isReady)
            await queue.deliver(next, consumer).catch(report);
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
    return {
        async stop() {
            stopping.abort();
            await running;
            await gate.idle();
            clearInterval(keepAlive);
        },
    };
}
