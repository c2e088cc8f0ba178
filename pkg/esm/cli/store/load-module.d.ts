import type { Consumer } from '../../transport/delivery.js';
import type { Transport } from '../../transport/transport.js';
export declare function loadTransport(operand: string): Promise<Transport>;
export declare function loadConsumer(operand: string): Promise<Consumer>;
