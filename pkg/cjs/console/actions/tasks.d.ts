import type { Content } from '../markup.js';
export interface Plan {
    /** It is shown to every operator and kept in memory, so it names no subject. */
    readonly title: string;
    readonly actor: string;
    /** The number that was confirmed. */
    readonly total: number;
    /** The address of what it was about. */
    readonly back: string;
    /** Resolves to its report. */
    run(task: Task): Promise<Content>;
}
export interface Task extends Omit<Plan, 'run'> {
    readonly id: string;
    readonly startedAt: Date;
    readonly stop: AbortController;
    done: number;
    end?: {
        readonly report: Content;
    } | {
        readonly failure: string;
    };
}
export declare class Tasks {
    #private;
    /** The id comes from the confirmation's form, so a form that is sent twice acts once. */
    start(id: string, { run, ...plan }: Plan): Promise<void>;
    stop(id: string): Promise<void>;
    find(id: string): Task | undefined;
    running(): Task[];
    close(): Promise<void>;
}
