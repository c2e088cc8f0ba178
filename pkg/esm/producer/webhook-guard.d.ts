import type { WebhookOptions, WebhookResult } from './webhook-api.js';
import { type WebhookRequest } from './webhook-request.js';
/**
 * Reads a webhook's request, and returns either a command that the contract will publish or the
 * response that refuses it. It rejects only for a fault on the server's side.
 */
export declare function guardWebhook<Command, Payload = unknown>(request: WebhookRequest, options: WebhookOptions<Command, Payload>): Promise<WebhookResult<Command>>;
