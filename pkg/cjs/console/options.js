"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.checkOptions = checkOptions;
exports.checkOperator = checkOperator;
const contract_js_1 = require("../boundary/contract/contract.js");
const envelope_js_1 = require("../boundary/envelope.js");
const options_js_1 = require("../options.js");
function checkOptions(options) {
    const { store, authorize, consumers = {}, origin, ...rest } = options ?? {};
    (0, options_js_1.refuseUnknown)(rest, 'createConsole');
    if (typeof store?.deadLetters?.list !== 'function') {
        throw new TypeError('store must be a store, such as postgresStore(pool).');
    }
    if (typeof authorize !== 'function') {
        throw new TypeError('authorize is required: a function from the request to { name, read, readBodies, act }.');
    }
    if (origin !== undefined && !(URL.canParse(origin) && /^https?:/.test(origin))) {
        throw new TypeError("origin must be a URL, such as 'http://ops.internal'.");
    }
    (0, options_js_1.optionalObject)(consumers, 'consumers', "{ 'digest-mailer': { transport, contract } }");
    const byName = new Map(Object.entries(consumers));
    for (const [name, consumer] of byName)
        checkConsumer(consumer, `consumers['${name}']`);
    return { store, authorize, consumers: byName, origin: origin && new URL(origin).origin };
}
function checkConsumer(entry, where) {
    (0, options_js_1.optionalObject)(entry, where, '{ transport, contract }');
    const { transport, contract, envelope, consumer, ...rest } = entry ?? {};
    (0, options_js_1.refuseUnknown)(rest, where);
    if (transport !== undefined && typeof transport?.send !== 'function') {
        throw new TypeError(`${where}.transport must be a transport.`);
    }
    if (consumer !== undefined && (typeof consumer?.process !== 'function' || contract || envelope)) {
        throw new TypeError(`${where} takes either a consumer or router, or a contract and envelope.`);
    }
    if (contract !== undefined)
        (0, contract_js_1.bindingOf)(contract);
    if (envelope !== undefined)
        (0, envelope_js_1.checkEnvelope)(envelope);
}
/** A truthy string or a misspelled right grants nothing, and is named as the mistake that it is. */
function checkOperator({ name, read, readBodies, act, ...rest }) {
    (0, options_js_1.refuseUnknown)(rest, 'The operator that authorize returned');
    (0, options_js_1.checkName)(name, "The operator's name");
    return { name, read: read === true, readBodies: readBodies === true, act: act === true };
}
