import type { Outcome } from '../transport/delivery.js';
import type { Isolation } from './isolation.js';
import type { Message } from './message.js';
import type { ConsumerState } from './state.js';
/** Takes one message to a recorded outcome. A router's routes share its `isolation`. */
export declare function processDelivery(state: ConsumerState, read: () => Message, delivery: Message['delivery'], isolation?: Isolation): Promise<Outcome>;
