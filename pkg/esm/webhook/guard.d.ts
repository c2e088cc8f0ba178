import type { Contract } from '../index.js';
import { type Identifiers } from '../telemetry/audit.js';
import { type RefusalStatus } from './refusal.js';
import { type WebhookRequest } from './request.js';
export interface WebhookOptions<Command, Payload = unknown> {
    readonly contract: Contract<unknown, string, Command>;
    /**
     * Checks the signature over the bytes as they came, before they are parsed. Anything but `true`,
     * a throw included, gives 401. `false` says that anyone may post.
     */
    readonly verify: ((body: Buffer, headers: Headers) => boolean | Promise<boolean>) | false;
    /**
     * Turns the sender's JSON, which may have any shape, into a command. Default: it is the command.
     * An integer that a number cannot hold comes as a bigint. A throw gives 422.
     * A rejected promise is taken as a fault of yours, and passed on.
     */
    readonly toCommand?: ((payload: Payload, headers: Headers) => NoInfer<Command> | Promise<NoInfer<Command>>) | undefined;
    /** Called once for each result. A failure here fails no request. */
    readonly onAudit?: ((record: WebhookAuditRecord) => unknown) | undefined;
    /** Where reading stops, inclusive. Default: the contract's `maxBytes`. At most 16 MiB. */
    readonly maxBodyBytes?: number | undefined;
    /** Media types to take as JSON, beside `application/json` and any that ends in `+json`. */
    readonly mediaTypes?: readonly string[] | undefined;
}
export type WebhookResult<Command> = {
    readonly ok: true;
    readonly requestId: string;
    readonly command: Command;
} | {
    readonly ok: false;
    readonly requestId: string;
    readonly status: RefusalStatus;
    readonly headers: Readonly<Record<string, string>>;
    /** An RFC 9457 problem, as JSON text. */
    readonly body: string;
    /** The problem's `code`. */
    readonly reason: string;
    /** The InvalidMessageError, or what `verify` or `toCommand` threw. It is not in `body`. */
    readonly cause: unknown;
};
/** What became of one request. It holds no payload value but the `identifiers`. */
export interface WebhookAuditRecord {
    readonly at: Date;
    readonly event: 'accepted' | 'refused';
    readonly contract: string;
    readonly requestId: string;
    /** Empty if the request was refused before there was a command. */
    readonly identifiers: Identifiers;
    readonly status?: RefusalStatus | undefined;
    readonly reason?: string | undefined;
    /** Where an invalid command is at fault. Keys that the schema does not declare read `*`. */
    readonly paths?: readonly string[] | undefined;
}
/**
 * Reads a webhook's request, and returns either a command that the contract will publish or the
 * response that refuses it. It rejects only for a fault on the server's side.
 */
export declare function guardWebhook<Command, Payload = unknown>(request: WebhookRequest, options: WebhookOptions<Command, Payload>): Promise<WebhookResult<Command>>;
