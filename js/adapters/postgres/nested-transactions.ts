// A repository function may run its own BEGIN and COMMIT on the connection that it is given. Inside
// `ctx.transaction`, that would commit its rows without the job's completion, once for each attempt.
import type { Transaction } from '../../store/records.js';
import type { Connection } from './driver.js';

const SAVEPOINT = 'savepoint queue_contract_nested';
const MAY_CONTROL = /\b(begin|start|commit|end|rollback|abort|prepare)\b/i;

/** What hides a semicolon: strings, quoted names, line comments, and the start of a block comment. */
const TOKENS =
  /(?<![\w$])[eE]'(?:[^'\\]|\\.|'')*'|'[^']*'|"[^"]*"|(?<![\w$])\$([^\s$\d][^\s$]*?|)\$.*?\$\1\$|--[^\n]*|\/\*|;/gs;

const CONTROL = /^(begin|start transaction|commit|end|rollback|abort|prepare transaction)\b(.*)/;
const TO_SAVEPOINT = /^rollback( work| transaction)? to\b/;

/** A handler's view of `connection`, on which a transaction of its own is a savepoint. */
export function nesting(connection: Connection): Transaction {
  let isNested = false;

  function translate({ text, words }: Part): string {
    const [, verb, rest] = CONTROL.exec(words) ?? [];
    if (!verb || TO_SAVEPOINT.test(words)) return text;
    const refuse = (why: string) =>
      new TypeError(`${verb.toUpperCase()} is refused inside ctx.transaction: ${why}.`);
    if (verb === 'prepare transaction' || !/^( work| transaction)?$/.test(rest)) {
      throw refuse(
        'only its plain form can be nested. For an isolation level, use SET TRANSACTION',
      );
    }
    const opens = verb === 'begin' || verb === 'start transaction';
    if (opens && isNested) throw refuse('an earlier BEGIN is still open');
    if (!opens && !isNested) throw refuse('return to commit, or throw to roll back');
    isNested = opens;
    if (opens) return SAVEPOINT;
    return `${verb === 'commit' || verb === 'end' ? 'release' : 'rollback to'} ${SAVEPOINT}`;
  }

  return {
    async query(sql, values) {
      const wasNested = isNested;
      try {
        const text = MAY_CONTROL.test(sql) ? split(sql).map(translate).join(';') : sql;
        return (await connection.query({ text, values })) as never;
      } catch (error) {
        // After a COMMIT that failed, the caller's ROLLBACK still has something to roll back.
        isNested ||= wasNested;
        throw error;
      }
    },
  };
}

interface Part {
  readonly text: string;
  /** In lower case and singly spaced, without comments and quoted text. */
  readonly words: string;
}

function split(sql: string): Part[] {
  const parts: Part[] = [];
  let [start, from, words] = [0, 0, ''];
  const close = (end: number) => {
    const plain = (words + sql.slice(from, end)).toLowerCase().trim().replace(/\s+/g, ' ');
    // The statements in such a function's body, and its END, are not run now.
    if (end < sql.length && /\bbegin atomic\b/.test(plain) && !/; ?end$/.test(plain)) return;
    parts.push({ text: sql.slice(start, end), words: plain });
    [start, from, words] = [end + 1, end + 1, ''];
  };
  const tokens = new RegExp(TOKENS);
  for (let token = tokens.exec(sql); token; token = tokens.exec(sql)) {
    if (token[0] === ';') {
      close(token.index);
      continue;
    }
    if (token[0] === '/*') tokens.lastIndex = endOfComment(sql, tokens.lastIndex);
    words += `${sql.slice(from, token.index)} `;
    from = tokens.lastIndex;
  }
  close(sql.length);
  return parts;
}

/** Block comments nest. */
function endOfComment(sql: string, from: number): number {
  let depth = 1;
  for (const mark of sql.slice(from).matchAll(/\/\*|\*\//g)) {
    depth += mark[0] === '/*' ? 1 : -1;
    if (depth === 0) return from + mark.index + 2;
  }
  return sql.length;
}
