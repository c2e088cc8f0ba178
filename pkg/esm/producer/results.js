import { shareAcrossCopies } from '../brand.js';
/** Some of `publishAll`'s commands were not published. Its `cause` is the first one's error. */
export class PublishAllError extends Error {
    constructor(results) {
        const errors = results.flatMap((result) => (result.ok ? [] : result.error));
        const first = results.findIndex(({ ok }) => !ok);
        const text = `${errors.length} of ${results.length} commands were not published.`;
        super(`${text} The first is at index ${first}: ${errors[0].code}.`, { cause: errors[0] });
        this.name = 'PublishAllError';
        // Not enumerable, or a logger would print a line for every command.
        Object.defineProperty(this, 'results', { value: results });
    }
}
shareAcrossCopies(PublishAllError, 'PublishAllError');
