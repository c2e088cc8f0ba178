import type { ChannelModel, ConfirmChannel, Options } from 'amqplib';
/** What amqplib's `connect` resolves to, with or without its `recovery` option. */
export type Connection = Pick<ChannelModel, 'createChannel' | 'createConfirmChannel'>;
export declare function requireConnection(connection: Connection): void;
export interface Publication {
    readonly exchange: string;
    readonly routingKey: string;
    readonly body: Buffer;
    readonly properties: Options.Publish;
    /** What must be declared first. It is done once for each channel and exchange. */
    readonly declare?: (channel: ConfirmChannel) => Promise<void>;
}
/** Publishes persistent, mandatory and confirmed messages, on a channel that it reopens. */
export declare class Publisher {
    #private;
    constructor(connection: Connection);
    /** Resolves once a queue has the message, and otherwise rejects with a `TransportError`. */
    publish({ exchange, routingKey, body, properties, declare }: Publication): Promise<void>;
    /** Does not wait for a channel that is still opening: its connection may be down for long. */
    close(): void;
}
