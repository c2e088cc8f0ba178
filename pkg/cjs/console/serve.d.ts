import { type ConsoleOptions, type Operator } from './options.js';
export interface ServeOptions extends Pick<ConsoleOptions<never>, 'store' | 'consumers'> {
    /** Default: any free port. */
    readonly port?: number | undefined;
    /** Default `127.0.0.1`. On any other network the token travels unencrypted. */
    readonly host?: string | undefined;
    /** Who holds the token. Default: the user that runs this process, with every right. */
    readonly operator?: Operator | undefined;
}
export interface ConsoleServer {
    /** The address to open. It holds the token. */
    readonly url: string;
    /** Stops listening, and ends any redrive after the message that it is sending. */
    close(): Promise<void>;
}
export declare function serveConsole(options: ServeOptions): Promise<ConsoleServer>;
