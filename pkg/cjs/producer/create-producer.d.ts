import type { Producer, ProducerOptions } from './producer-api.js';
export declare function createProducer<Command>(options: ProducerOptions<Command>): Producer<Command>;
