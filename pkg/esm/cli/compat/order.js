/** For findings that the command has added to, or that `--allow` has taken from. */
export function safeOrder(findings) {
    const [side, ...others] = new Set(findings.map(({ breaks }) => breaks));
    if (side === undefined)
        return 'any';
    if (side === 'both' || others.length > 0)
        return 'none';
    return side === 'old-consumers' ? 'consumers-first' : 'producers-first';
}
