// A stacked bar chart over time. Positions are percentages, so the chart fills any width while its
// text keeps its size.
import { duration, utc } from '../../store/wording.js';
import { type Tone, table } from '../components.js';
import { figure, type Html, html, time } from '../markup.js';

export interface Series {
  readonly label: string;
  readonly tone: Tone;
  /** One count for each bar. */
  readonly counts: readonly number[];
}

export interface Plot {
  readonly starts: readonly Date[];
  readonly stepMs: number;
  /** The time between two labels. */
  readonly tickMs: number;
  /** The series, in stacking order from the bottom up. */
  readonly series: readonly Series[];
}

/** The share of the height that the bars get, in percent. The time labels take the rest. */
const BASELINE = 88;
/**
 * The smallest height of a bar's segment, so that one failure among thousands of jobs is still
 * visible.
 */
const LEAST_HEIGHT = 1.2;
const DAY_MS = 86_400_000;

const short = new Intl.NumberFormat('en-US', { notation: 'compact' }).format;
const percent = (value: number) => `${value.toFixed(2)}%`;
const sum = (counts: readonly number[]) => counts.reduce((total, count) => total + count, 0);

export function plot({ starts, stepMs, tickMs, series }: Plot): Html {
  const totals = starts.map((_, at) => sum(series.map(({ counts }) => counts[at])));
  const top = roundUp(Math.max(...totals));
  const width = 100 / starts.length;
  const describe = (count: (one: Series) => number) =>
    series.map((one) => `${figure(count(one))} ${one.label}`).join(', ');

  const grid = [0, 0.5, 1].map((share) => {
    const y = percent(BASELINE * (1 - share));
    return html`<line x1="0" x2="100%" y1="${y}" y2="${y}"/><text x="-8" y="${y}" dy="4" text-anchor="end">${short(top * share)}</text>`;
  });
  const ticks = starts.map((start, at) => {
    if (start.getTime() % tickMs !== 0 || at > starts.length * 0.96) return undefined;
    const label = tickMs < DAY_MS ? utc(start).slice(11, 16) : utc(start).slice(5, 10);
    const isMinor = (start.getTime() / tickMs) % 2 === 1;
    return html`<text class="${isMinor && 'minor'}" x="${percent(at * width)}" y="98%" text-anchor="middle">${label}</text>`;
  });
  const bars = starts.map((start, at) => {
    let y = BASELINE;
    const parts = series.map(({ tone, counts }) => {
      if (counts[at] === 0) return undefined;
      const height = Math.max((counts[at] / top) * BASELINE, LEAST_HEIGHT);
      y -= height;
      return html`<rect class="${tone}" x="${percent((at + 0.12) * width)}" y="${percent(y)}" width="${percent(0.76 * width)}" height="${percent(height)}"/>`;
    });
    return (
      totals[at] > 0 &&
      html`<g><title>${utc(start)}: ${describe(({ counts }) => counts[at])}</title>${parts}</g>`
    );
  });
  const legend = series.map(
    ({ label, tone, counts }) =>
      html`<span><span class="swatch ${tone}"></span>${figure(sum(counts))} <span class="quiet">${label}</span></span>`,
  );
  const rows = table(
    starts.flatMap((_, at) => (totals[at] > 0 ? at : [])),
    [
      { label: 'From', cell: (at) => time(starts[at]) },
      ...series.map(({ label, counts }) => ({
        label,
        kind: 'number' as const,
        cell: (at: number) => figure(counts[at]),
      })),
    ],
  );
  return html`<figure class="plot">
<figcaption>${legend}<span class="quiet">${duration(stepMs)} a bar, times in UTC</span></figcaption>
<svg role="img" aria-label="Outcomes since ${utc(starts[0])}: ${describe(({ counts }) => sum(counts))}">${grid}${ticks}${bars}</svg>
</figure>
<details><summary>The same as a table</summary>${rows}</details>`;
}

/** Rounds a count up to a round, even number, so that the middle grid line has a whole label. */
function roundUp(count: number): number {
  const unit = 10 ** Math.floor(Math.log10(Math.max(count, 1)));
  const candidates = [1, 1.2, 1.6, 2, 3, 4, 6, 8, 10].map((factor) => factor * unit);
  return candidates.find((top) => top >= count && top % 2 === 0) as number;
}
