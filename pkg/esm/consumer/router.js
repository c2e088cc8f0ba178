import { unwrapEnvelope } from '../boundary/envelope.js';
import { TerminalError } from '../errors.js';
import { InvalidMessageError } from '../index.js';
import { CorrectionError } from '../store/correction.js';
import { consumerOf, receive, routeOf, stateOf } from './consumer.js';
import { Isolation } from './isolation.js';
import { openEnvelope, readUnrouted, refusalOf } from './message.js';
import { commonSettings } from './options.js';
import { processDelivery } from './process-delivery.js';
import { ConsumerState } from './state.js';
/** Gives each delivery to the consumer for its type, and dead-letters one that has none. */
export function createRouter(options) {
    const { routes: given, typeField, ...common } = options;
    const own = commonSettings(common, 'createRouter');
    const routes = checkRoutes(given);
    const pointer = pointerTo(typeField);
    const members = [...new Set(routes.values())];
    const all = members.map(({ settings }) => settings);
    const contracts = all.map(({ contract }) => contract);
    const mayBeKeyedById = all.some(({ key }) => readsDelivery(key));
    // A worker reads these to check its broker's limits, which must suit the most demanding route.
    const largest = (name, from) => Math.max(...from.map((values) => values[name]));
    const policies = all.map(({ retry }) => retry);
    const limits = Object.keys(policies[0]);
    const state = new ConsumerState({
        ...all[0],
        ...own,
        key: undefined,
        hasBreaker: false,
        leaseMs: largest('leaseMs', all),
        timeoutMs: largest('timeoutMs', all),
        retry: Object.freeze(Object.fromEntries(limits.map((name) => [name, largest(name, policies)]))),
    });
    const onSameStore = [
        state,
        ...members.filter(({ settings }) => settings.records === own.records),
    ];
    // A job that kills its worker kills every route's jobs with it.
    const isolation = new Isolation();
    function deadLetter(received, refusal) {
        const read = () => readUnrouted({ ...received, refusal }, state.settings, contracts);
        return processDelivery(state, read, received.delivery);
    }
    function dispatch(outer) {
        const received = withType(openEnvelope({ ...outer, mayBeKeyedById }, own.envelope), pointer);
        const { type } = received.delivery;
        const route = received.refusal || type === undefined ? undefined : routes.get(type);
        if (route)
            return { received, route };
        return { received, refusal: received.refusal ?? unknownType(type, [...routes.keys()]) };
    }
    const router = consumerOf(state, {
        isReady: () => !isolation.isHeld &&
            onSameStore.every(({ link }) => link.isWorthTrying) &&
            members.some((route) => route.isReady),
        receive(outer) {
            const { received, route, refusal } = dispatch(outer);
            if (!route)
                return deadLetter(received, refusal);
            // Waiting for a paused route would stop the others.
            const delivery = { ...received.delivery, deferIfPaused: true };
            return receive(route, { ...received, delivery, router: own.name }, isolation);
        },
        findRoute(body, delivery) {
            const { route, refusal } = dispatch({
                body,
                inner: body,
                brokerType: delivery.type,
                delivery,
            });
            if (route)
                return routeOf(route.settings, own.envelope);
            if (refusal.error instanceof InvalidMessageError)
                throw refusal.error;
            throw new CorrectionError('UNKNOWN_TYPE', refusal.hint ?? 'The message has no route.');
        },
    });
    return router;
}
const readsDelivery = (key) => key !== undefined && key.length !== 1;
function checkRoutes(given) {
    const routes = new Map();
    const byName = new Map();
    for (const [type, consumer] of Object.entries(given ?? {})) {
        const route = stateOf(consumer);
        if (!route)
            throw new TypeError(`The route '${type}' must come from createConsumer().`);
        const { name } = route.settings;
        const twin = byName.get(name);
        if (twin && twin.route !== route) {
            const problem = `The routes '${twin.type}' and '${type}' share the name '${name}', and so their jobs' keys.`;
            throw new TypeError(`${problem} Give each consumer its own name.`);
        }
        byName.set(name, { type, route });
        routes.set(type, route);
    }
    if (routes.size > 0)
        return routes;
    throw new TypeError("routes must name a consumer for each type, such as { 'send-invoice': sender }.");
}
function pointerTo(field) {
    if (field === undefined)
        return undefined;
    if (typeof field !== 'string' || field === '') {
        throw new TypeError("typeField must be a field's name, or a JSON Pointer.");
    }
    return field.startsWith('/') ? field : `/${field.replaceAll('~', '~0').replaceAll('/', '~1')}`;
}
function withType(received, pointer) {
    if (pointer === undefined || received.refusal)
        return received;
    let type;
    try {
        type = unwrapEnvelope(received.inner, { payload: '', type: pointer }).type;
    }
    catch (error) {
        // There is no envelope to blame for a field that holds no text: the message has no type.
        const hasNoType = error instanceof InvalidMessageError && error.code === 'INVALID_ENVELOPE';
        if (!hasNoType)
            return { ...received, refusal: refusalOf(error) };
    }
    return { ...received, delivery: { ...received.delivery, type } };
}
/** The type itself may come from the payload, so only the dead letter has it. */
function unknownType(type, known) {
    const message = type === undefined ? 'The message has no type.' : 'No route has its type.';
    const error = new TerminalError('UNKNOWN_TYPE', { message });
    return { reason: error.reason, error, hint: `${message} The routes are: ${known.join(', ')}.` };
}
