/** How much of a dead letter's body is stored. */
export const MAX_KEPT_BYTES = 16 * 1024 * 1024;
