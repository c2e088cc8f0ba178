/** The value of a contract's `subject` field, such as a customer's id. */
export type Subject = string | number;
export declare function hashOfSubject(subject: Subject): Buffer;
