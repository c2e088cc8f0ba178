"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.TextWorker = void 0;
const bullmq_1 = require("bullmq");
const STALLED = 'job stalled more than allowable limit';
/**
 * A BullMQ worker that keeps each job's data as the text that is stored. The stock worker parses
 * it first, which hides duplicate keys and rounds long numbers; and where it is not JSON, the job
 * never reaches a processor and is fetched again for ever.
 */
class TextWorker extends bullmq_1.Worker {
    #texts = new WeakMap();
    #unparsed = new WeakSet();
    textOf(job) {
        return this.#texts.get(job);
    }
    /** Stores data that is not JSON as a JSON string. As it is, it makes `getJobs` throw. */
    async makeReadable(job) {
        if (this.#unparsed.has(job))
            await job.updateData(this.textOf(job));
    }
    /** A poll that was open would take a job despite a pause, and some releases take many. */
    async moveToActive(...args) {
        // BullMQ itself answers undefined when there is no job, whatever its types say.
        return this.isPaused() ? undefined : super.moveToActive(...args);
    }
    createJob(stored, jobId) {
        let job;
        try {
            job = super.createJob(stored, jobId);
        }
        catch {
            job = super.createJob({ ...stored, data: '{}' }, jobId);
            this.#unparsed.add(job);
        }
        this.#texts.set(job, stored.data);
        // Any worker on the queue may leave this mark, and the job would then fail with no record.
        if (job.deferredFailure === STALLED)
            job.deferredFailure = '';
        return job;
    }
}
exports.TextWorker = TextWorker;
