import { type Job, type JobJson, Worker } from 'bullmq';

const STALLED = 'job stalled more than allowable limit';

/**
 * A BullMQ worker that keeps each job's data as the text stored in Redis. The stock worker parses
 * the data first, which hides duplicate keys and rounds long numbers. Also, if the data is not
 * JSON, the stock worker never calls its processor, and fetches the job again forever.
 */
export class TextWorker extends Worker {
  readonly #texts = new WeakMap<Job, string>();
  readonly #unparsed = new WeakSet<Job>();

  textOf(job: Job): string | undefined {
    return this.#texts.get(job);
  }

  /**
   * Rewrites data that is not JSON as a JSON string. Otherwise the job would make `getJobs` throw.
   */
  async makeReadable(job: Job): Promise<void> {
    if (this.#unparsed.has(job)) await job.updateData(this.textOf(job));
  }

  /**
   * Takes no job while paused. A poll that began before the pause would still take a job, and in
   * some releases of BullMQ many jobs.
   */
  protected override async moveToActive(...args: [token: string, name?: string]): Promise<Job> {
    // BullMQ itself answers undefined when there is no job, whatever its types say.
    return this.isPaused() ? (undefined as never) : super.moveToActive(...args);
  }

  protected override createJob(stored: JobJson, jobId: string): Job {
    let job: Job;
    try {
      job = super.createJob(stored, jobId);
    } catch {
      job = super.createJob({ ...stored, data: '{}' }, jobId);
      this.#unparsed.add(job);
    }
    this.#texts.set(job, stored.data);
    // Any worker on the queue may mark a job as having stalled too often. BullMQ would then fail
    // the job without calling the processor, so the store would have no record of the failure.
    if (job.deferredFailure === STALLED) job.deferredFailure = '';
    return job;
  }
}
