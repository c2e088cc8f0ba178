"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.Refusal = void 0;
exports.checked = checked;
exports.refusalPage = refusalPage;
// Why a request gets no page, and the page that says so.
const errors_js_1 = require("../errors.js");
const warnings_js_1 = require("../warnings.js");
const components_js_1 = require("./components.js");
const markup_js_1 = require("./markup.js");
const TITLES = {
    400: 'That cannot be done',
    401: 'Not signed in',
    403: 'Not allowed',
    404: 'Not found',
    413: 'Too large',
    500: 'The console failed',
    503: 'The store is not available',
};
/** Its message is for the person at the browser. */
class Refusal extends Error {
    constructor(status, message) {
        super(message);
        this.status = status;
    }
}
exports.Refusal = Refusal;
/** For checks of what the operator typed: a TypeError is then their mistake, not the program's. */
function checked(check) {
    try {
        return check();
    }
    catch (error) {
        throw (0, errors_js_1.is)(error, TypeError) ? new Refusal(400, error.message) : error;
    }
}
function refusalPage(thrown) {
    const { status, message } = refusalOf(thrown);
    const advice = status === 503 &&
        (0, markup_js_1.html) `<p>Workers acknowledge nothing until the store has recorded it, so no job is lost meanwhile. Reload to try again.</p>`;
    return { title: TITLES[status], status, content: [(0, components_js_1.notice)('bad', message), advice] };
}
function refusalOf(thrown) {
    if ((0, errors_js_1.is)(thrown, Refusal))
        return thrown;
    if ((0, errors_js_1.is)(thrown, errors_js_1.StoreError))
        return new Refusal(503, thrown.message);
    // It may come from `authorize`, before anyone is known to be allowed to read it.
    (0, warnings_js_1.emitWarning)('CONSOLE_FAILED', `The console failed: ${Object(thrown).stack ?? thrown}`);
    return new Refusal(500, "The server's log has the error, as the warning CONSOLE_FAILED.");
}
