/** Of whoever runs this process: the actor on record where nobody is named. */
export declare function userName(): string;
