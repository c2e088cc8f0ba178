// Lays a report out for a terminal, for GitHub's annotations, or for a comment on a pull request.
import { relative, sep } from 'node:path';
import { printable } from '../../printable.js';
import { table } from '../output.js';
import { repositoryRoot } from './checkout.js';
import {
  adviceOf,
  type CompatReport,
  describeOthers,
  type Problem,
  remarksOn,
  summaryOf,
} from './report.js';

const placeOf = ({ file, line }: Problem) => (line ? `${file}:${line}` : file);

function text(report: CompatReport): string[] {
  const { changes, problems } = report;
  return [
    ...table(changes.map((change) => [change.status, change.location, remarksOn(change)])),
    ...problems.flatMap((problem) => [
      '',
      `${placeOf(problem)}: ${problem.title}: ${problem.location}`,
      ...[...problem.details, ...describeOthers(problem)].map((line) => `  ${line}`),
    ]),
    ...(changes.length > 0 ? [''] : []),
    ...adviceOf(report),
    summaryOf(report),
  ];
}

/**
 * GitHub's runner looks for commands in every line. To prevent injection, text from users' files
 * appears only escaped, inside a command.
 */
function github(report: CompatReport, folder: string): string[] {
  const root = repositoryRoot(folder) ?? repositoryRoot('.') ?? '.';
  const escaped = (text: string, special: RegExp) =>
    printable(text.replace(special, encodeURIComponent));

  function annotation(
    level: string,
    about: Pick<Problem, 'file' | 'line' | 'title'>,
    lines: string[],
  ) {
    const file = relative(root, about.file).replaceAll(sep, '/');
    const properties = Object.entries({ file, line: about.line ?? 1, title: about.title }).map(
      ([name, value]) => `${name}=${escaped(String(value), /[%:,\r\n]/g)}`,
    );
    const message = lines.map((line) => escaped(line, /%/g)).join('%0A');
    return `::${level} ${properties.join(',')}::${message}`;
  }

  const changes = new Map(report.changes.map((change) => [change.location, change]));
  const headline = (location: string) => {
    const change = changes.get(location);
    return [location, change && remarksOn(change)].filter(Boolean).join(': ');
  };
  return [
    ...report.problems.map((problem) =>
      annotation(problem.passes ? 'warning' : 'error', problem, [
        headline(problem.location),
        ...problem.details,
        ...describeOthers(problem),
      ]),
    ),
    ...report.changes
      .filter(({ passes, findings = [] }) => passes && findings.length === 0)
      .map((change) =>
        annotation('notice', { ...change, title: `Contract ${change.status}` }, [
          headline(change.location),
        ]),
      ),
    ...adviceOf(report),
    summaryOf(report),
  ];
}

/** GitHub refuses a comment of over 65,536 characters, and there are two lists. */
const LONGEST_LIST = 30_000;

function markdown(report: CompatReport): string[] {
  const changes = report.changes
    .toSorted((a, b) => Number(a.passes) - Number(b.passes))
    .map((change) => {
      const status = change.passes ? change.status : `**${change.status}**`;
      const parts = [`- ${status} ${code(change.location)}`, remarksOn(change, code)];
      return [parts.filter(Boolean).join(': ')];
    });
  const problems = report.problems.map((problem) => [
    `- **${problem.title}**: ${code(problem.location)}, at ${code(placeOf(problem))}`,
    ...problem.details.map((line) => `  - ${code(line.trim())}`),
    ...describeOthers(problem, code).map((line) => `  - ${line}`),
  ]);
  return [
    `### ${summaryOf(report)}`,
    ...adviceOf(report).flatMap((advice) => ['', advice]),
    ...section('Findings', problems),
    ...section('Changes', changes),
  ];
}

function section(heading: string, items: string[][]): string[] {
  let room = LONGEST_LIST;
  const shown = items.filter((lines) => {
    room -= lines.join('\n').length + 1;
    return room >= 0;
  });
  const more = shown.length < items.length ? [`- and ${items.length - shown.length} more`] : [];
  return items.length > 0 ? ['', `#### ${heading}`, '', ...shown.flat(), ...more] : [];
}

/**
 * Wraps text in a Markdown code span, the only place where HTML, links and mentions are all inert.
 */
function code(text: string): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 0);
  const [fence, padding] = ['`'.repeat(longest + 1), longest > 0 ? ' ' : ''];
  return fence + padding + printable(text) + padding + fence;
}

export const FORMATS = { text, github, markdown };
