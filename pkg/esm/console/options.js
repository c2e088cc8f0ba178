import { bindingOf } from '../boundary/contract/contract.js';
import { checkEnvelope } from '../boundary/envelope.js';
import { checkName, optionalObject, refuseUnknown } from '../options.js';
export function checkOptions(options) {
    const { store, authorize, consumers = {}, origin, ...rest } = options ?? {};
    refuseUnknown(rest, 'createConsole');
    if (typeof store?.deadLetters?.list !== 'function') {
        throw new TypeError('store must be a store, such as postgresStore(pool).');
    }
    if (typeof authorize !== 'function') {
        throw new TypeError('authorize is required: a function from the request to { name, read, readBodies, act }.');
    }
    if (origin !== undefined && !(URL.canParse(origin) && /^https?:/.test(origin))) {
        throw new TypeError("origin must be a URL, such as 'http://ops.internal'.");
    }
    optionalObject(consumers, 'consumers', "{ 'digest-mailer': { transport, contract } }");
    const byName = new Map(Object.entries(consumers));
    for (const [name, consumer] of byName)
        checkConsumer(consumer, `consumers['${name}']`);
    return { store, authorize, consumers: byName, origin: origin && new URL(origin).origin };
}
function checkConsumer(entry, where) {
    optionalObject(entry, where, '{ transport, contract }');
    const { transport, contract, envelope, consumer, ...rest } = entry ?? {};
    refuseUnknown(rest, where);
    if (transport !== undefined && typeof transport?.send !== 'function') {
        throw new TypeError(`${where}.transport must be a transport.`);
    }
    if (consumer !== undefined && (typeof consumer?.process !== 'function' || contract || envelope)) {
        throw new TypeError(`${where} takes either a consumer or router, or a contract and envelope.`);
    }
    if (contract !== undefined)
        bindingOf(contract);
    if (envelope !== undefined)
        checkEnvelope(envelope);
}
/** A truthy string or a misspelled right grants nothing, and is named as the mistake that it is. */
export function checkOperator({ name, read, readBodies, act, ...rest }) {
    refuseUnknown(rest, 'The operator that authorize returned');
    checkName(name, "The operator's name");
    return { name, read: read === true, readBodies: readBodies === true, act: act === true };
}
