import type { Outcome } from '../transport/delivery.js';
import { DeliveryRun } from './delivery-run.js';
import type { Isolation } from './isolation.js';
import type { ValidMessage } from './message.js';
/** A valid message's way through its claim and its attempt. */
export declare class JobRun extends DeliveryRun<ValidMessage> {
    #private;
    run(isolation: Isolation): Promise<Outcome>;
}
