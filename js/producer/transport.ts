/** A checked message on its way to a broker. */
export interface OutgoingMessage {
  readonly body: Buffer;
  /** The same for every attempt to send this message. Brokers that deduplicate do so on it. */
  readonly deduplicationId: string;
  readonly delayMs?: number | undefined;
}

/** A broker's confirmation. */
export interface Receipt {
  readonly messageId?: string | undefined;
}

/** Carries messages to one queue. */
export interface Transport {
  /** Resolves once the broker has confirmed the message. */
  send(message: OutgoingMessage): Promise<Receipt>;
}
