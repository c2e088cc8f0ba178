/** The longest step is 2^22 s, because older servers hold a TTL in 32 bits of milliseconds. */
const STEPS = Array.from({ length: 23 }, (_, power) => 2 ** power);
/** About 97 days: every step in turn. */
export const MAX_DELAY_MS = (2 ** STEPS.length - 1) * 1000;
const STEP_HEADER = 'queue-contract-delay-';
/** A publication that reaches `queue` after `delayMs`, rounded up to whole seconds. */
export function delayed(queue, delayMs, body, properties) {
    const seconds = Math.ceil(Math.min(Math.max(delayMs, 1), MAX_DELAY_MS) / 1000);
    const steps = STEPS.filter((step) => step <= seconds);
    const headers = Object.fromEntries([
        ...Object.entries(properties.headers ?? {}).filter(([name]) => !name.startsWith(STEP_HEADER)),
        ...steps.filter((step) => seconds & step).map((step) => [`${STEP_HEADER}${step}s`, true]),
    ]);
    return {
        exchange: `${queue}.delay.${steps.at(-1)}s`,
        routingKey: queue,
        body,
        properties: { ...properties, headers },
        declare: (channel) => declareSteps(channel, queue, steps),
    };
}
/** A queue that was deleted and made again has lost its binding, and delayed messages their way. */
export async function rebind(channel, queue) {
    await channel.bindQueue(queue, `${queue}.delay.due`, '');
}
/** Each step's exchange puts a message into that step's queue, or passes it to the next step. */
async function declareSteps(channel, queue, steps) {
    let next = `${queue}.delay.due`;
    await channel.assertExchange(next, 'fanout');
    await channel.bindQueue(queue, next, '');
    for (const step of steps) {
        const name = `${queue}.delay.${step}s`;
        await channel.assertQueue(name, {
            messageTtl: step * 1000,
            deadLetterExchange: next,
            arguments: {
                'x-queue-type': 'quorum',
                // Without both of these, a message can be lost between two queues.
                'x-dead-letter-strategy': 'at-least-once',
                'x-overflow': 'reject-publish',
            },
        });
        await channel.assertExchange(name, 'headers', { alternateExchange: next });
        await channel.bindQueue(name, name, '', { 'x-match': 'all', [`${STEP_HEADER}${step}s`]: true });
        next = name;
    }
}
