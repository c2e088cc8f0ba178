import { once } from 'node:events';
// Control codes, line separators, lone surrogates, and the marks that reorder or hide text.
const UNPRINTABLE = /[\p{Cc}\p{Cs}\p{Zl}\p{Zp}\p{Bidi_Control}\u200b\ufeff]/gu;
const ERASE_LINE = '\r\x1b[K';
/** Spells such characters as JSON does, so that a line of JSON keeps its meaning. */
export function printable(text) {
    return text.replace(UNPRINTABLE, (c) => `\\u${c.charCodeAt(0).toString(16).padStart(4, '0')}`);
}
/** Lines up the cells of `rows` in columns. */
export function table(rows) {
    const cells = rows.map((row) => row.map(printable));
    const widths = [];
    for (const row of cells) {
        for (const [i, cell] of row.entries())
            widths[i] = Math.max(widths[i] ?? 0, cell.length);
    }
    return cells.map((row) => row
        .map((cell, i) => cell.padEnd(widths[i]))
        .join('  ')
        .trimEnd());
}
export function createOutput(json) {
    let showsProgress = false;
    function eraseProgress() {
        if (showsProgress)
            process.stderr.write(ERASE_LINE);
        showsProgress = false;
    }
    async function print(lines) {
        if (lines.length === 0)
            return;
        eraseProgress();
        const text = lines.map((line) => `${printable(line)}\n`).join('');
        // Waiting for a slow reader is what keeps memory flat.
        if (!process.stdout.write(text))
            await once(process.stdout, 'drain');
    }
    return {
        json,
        result: (data, lines) => print(json ? [JSON.stringify(data)] : lines),
        results: (all) => print(all.flatMap(({ data, lines }) => (json ? JSON.stringify(data) : lines))),
        text: (lines) => print(json ? [] : lines),
        warn(line) {
            eraseProgress();
            process.stderr.write(`${printable(line)}\n`);
        },
        progress(line) {
            if (!process.stderr.isTTY)
                return;
            // A line that wraps could not be erased.
            const width = (process.stderr.columns || 80) - 1;
            process.stderr.write(ERASE_LINE + printable(line).slice(0, width));
            showsProgress = true;
        },
    };
}
