import { duration, figure, html, time, utc } from '../markup.js';
/** Percent of the height. Time labels take the rest. */
const BASELINE = 88;
/** One failure among thousands of jobs must still be seen. */
const LEAST_HEIGHT = 1.2;
const DAY_MS = 86_400_000;
const short = new Intl.NumberFormat('en-US', { notation: 'compact' }).format;
const percent = (value) => `${value.toFixed(2)}%`;
const sum = (counts) => counts.reduce((total, count) => total + count, 0);
export function plot({ starts, stepMs, tickMs, series }) {
    const totals = starts.map((_, at) => sum(series.map(({ counts }) => counts[at])));
    const top = roundUp(Math.max(...totals));
    const width = 100 / starts.length;
    const describe = (count) => series.map((one) => `${figure(count(one))} ${one.label}`).join(', ');
    const grid = [0, 0.5, 1].map((share) => {
        const y = percent(BASELINE * (1 - share));
        return html `<line x1="0" x2="100%" y1="${y}" y2="${y}"/><text x="-8" y="${y}" dy="4" text-anchor="end">${short(top * share)}</text>`;
    });
    const ticks = starts.map((start, at) => {
        if (start.getTime() % tickMs !== 0 || at > starts.length * 0.96)
            return undefined;
        const label = tickMs < DAY_MS ? utc(start).slice(11, 16) : utc(start).slice(5, 10);
        const isMinor = (start.getTime() / tickMs) % 2 === 1;
        return html `<text class="${isMinor && 'minor'}" x="${percent(at * width)}" y="98%" text-anchor="middle">${label}</text>`;
    });
    const bars = starts.map((start, at) => {
        let y = BASELINE;
        const parts = series.map(({ tone, counts }) => {
            if (counts[at] === 0)
                return undefined;
            const height = Math.max((counts[at] / top) * BASELINE, LEAST_HEIGHT);
            y -= height;
            return html `<rect class="${tone}" x="${percent((at + 0.12) * width)}" y="${percent(y)}" width="${percent(0.76 * width)}" height="${percent(height)}"/>`;
        });
        return (totals[at] > 0 &&
            html `<g><title>${utc(start)}: ${describe(({ counts }) => counts[at])}</title>${parts}</g>`);
    });
    const legend = series.map(({ label, tone, counts }) => html `<span><span class="swatch ${tone}"></span>${figure(sum(counts))} <span class="quiet">${label}</span></span>`);
    const rows = starts.map((start, at) => totals[at] > 0 &&
        html `<tr><td>${time(start)}</td>${series.map(({ counts }) => html `<td class="number">${figure(counts[at])}</td>`)}</tr>`);
    return html `<figure class="plot">
<figcaption>${legend}<span class="quiet">${duration(stepMs)} a bar, times in UTC</span></figcaption>
<svg role="img" aria-label="Outcomes since ${utc(starts[0])}: ${describe(({ counts }) => sum(counts))}">${grid}${ticks}${bars}</svg>
</figure>
<details><summary>The same as a table</summary><table>
<thead><tr><th scope="col">From</th>${series.map(({ label }) => html `<th scope="col" class="number">${label}</th>`)}</tr></thead>
<tbody>${rows}</tbody></table></details>`;
}
/** A round number whose half is whole. */
function roundUp(count) {
    const unit = 10 ** Math.floor(Math.log10(Math.max(count, 1)));
    const candidates = [1, 1.2, 1.6, 2, 3, 4, 6, 8, 10].map((factor) => factor * unit);
    return candidates.find((top) => top >= count && top % 2 === 0);
}
