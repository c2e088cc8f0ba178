// Draws the throughput figures as SVG, for docs/reference/performance.md.
const SERIES = [
  {
    side: 'Decode',
    peer: '`JSON.parse` + Ajv',
    label: 'decode, against JSON.parse + Ajv',
    colour: '#0b6e99',
  },
  {
    side: 'Encode',
    peer: 'Ajv + `JSON.stringify`',
    label: 'encode, against Ajv + JSON.stringify',
    colour: '#d9822b',
  },
];
const [WIDTH, LEFT, RIGHT, TOP, ROW, BAR] = [800, 240, 50, 72, 32, 13];
/** A longer bar is cut off here. */
const HIGHEST = 6;

const text = (x, y, words, attributes = '') =>
  `<text x="${x}" y="${y}" ${attributes}>${words}</text>`;

export function drawChart(results) {
  const multiple = (result, { side, peer }) => result[side]?.[peer];
  const x = (value) =>
    Math.round(LEFT + (Math.min(value, HIGHEST) / HIGHEST) * (WIDTH - LEFT - RIGHT));
  const bottom = TOP + results.length * ROW;

  const legend = SERIES.flatMap(({ label, colour }, at) => [
    `<rect x="${LEFT + at * 260}" y="38" width="12" height="12" fill="${colour}"/>`,
    text(LEFT + at * 260 + 18, 49, label),
  ]);
  const rows = results.flatMap((result, row) => [
    text(
      LEFT - 10,
      TOP + row * ROW + BAR + 4,
      result.message.replaceAll('`', ''),
      'text-anchor="end"',
    ),
    ...SERIES.flatMap((series, at) => {
      const [value, y] = [multiple(result, series), TOP + row * ROW + at * BAR];
      if (value === undefined) return [];
      const size = `width="${x(value) - LEFT}" height="${BAR - 1}"`;
      return [
        `<rect x="${LEFT}" y="${y}" ${size} fill="${series.colour}"/>`,
        text(Math.max(x(value), x(1)) + 5, y + BAR - 3, `${value.toFixed(1)}×`),
      ];
    }),
  ]);
  const title = `Throughput as a multiple of the peer's, on Node ${process.versions.node}`;
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${WIDTH} ${bottom + 20}" font-family="sans-serif" font-size="12">`,
    `<title>${title}</title>`,
    '<rect width="100%" height="100%" fill="#fff"/>',
    text(LEFT, 22, title, 'font-size="14" font-weight="bold"'),
    ...legend,
    ...rows,
    `<path d="M${x(1)} ${TOP - 8}V${bottom - 6}" stroke="#222" stroke-dasharray="4 3"/>`,
    text(x(1), bottom + 8, 'the peer', 'text-anchor="middle"'),
    '</svg>\n',
  ].join('\n');
}
