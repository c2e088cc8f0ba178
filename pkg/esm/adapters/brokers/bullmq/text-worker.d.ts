import { type Job, type JobJson, Worker } from 'bullmq';
/**
 * A BullMQ worker that keeps each job's data as the text that is stored. The stock worker parses
 * it first, which hides duplicate keys and rounds long numbers; and where it is not JSON, the job
 * never reaches a processor and is fetched again for ever.
 */
export declare class TextWorker extends Worker {
    #private;
    textOf(job: Job): string | undefined;
    /** Stores data that is not JSON as a JSON string. As it is, it makes `getJobs` throw. */
    makeReadable(job: Job): Promise<void>;
    /** A poll that was open would take a job despite a pause, and some releases take many. */
    protected moveToActive(...args: [token: string, name?: string]): Promise<Job>;
    protected createJob(stored: JobJson, jobId: string): Job;
}
