import { type Clock } from '../clock.js';
import type { FindRoute, Route } from '../store/correction.js';
import type { Consumer, Outcome } from '../transport/delivery.js';
import type { Isolation } from './isolation.js';
import { type Received } from './message.js';
import { type ConsumerOptions, type Settings } from './options.js';
import { ConsumerState } from './state.js';
/** Runs `handler` once for each job, however often and in however many processes it is delivered. */
export declare function createConsumer<Message, Result>(options: ConsumerOptions<Message, Result>): Consumer<Result>;
export declare function createConsumerOn<Message, Result>(clock: Clock, options: ConsumerOptions<Message, Result>): Consumer<Result>;
/** Undefined for anything but what `createConsumer` returned. */
export declare function stateOf(consumer: Consumer): ConsumerState | undefined;
export declare function receive(state: ConsumerState, outer: Received, isolation?: Isolation): Promise<Outcome>;
/** `outer` is the envelope of a router in front of it. */
export declare function routeOf({ name, contract, key, envelope }: Settings, outer?: Settings['envelope']): Route;
interface Behaviour {
    isReady(): boolean;
    receive(received: Received): Promise<Outcome>;
    findRoute: FindRoute;
}
/** What a worker sees of a consumer or a router. */
export declare function consumerOf(state: ConsumerState, behaviour: Behaviour): Consumer;
export {};
