// Turns a nested BEGIN and COMMIT into a savepoint. A repository function may run its own
// transaction on the connection that it is given. Inside `ctx.transaction`, that would commit its
// rows without the job's completion, and do so again on each attempt.
import { type Transaction, withPublishes } from '../../../transaction.js';
import type { PostgresConnection } from './driver.js';

const MAY_CONTROL = /\b(begin|start|commit|end|rollback|abort|prepare)\b/i;

/**
 * Matches a semicolon, and everything that can contain one: a string, a quoted name, a line
 * comment, and the start of a block comment.
 */
const TOKENS =
  /(?<![\w$])[eE]'(?:[^'\\]|\\.|'')*'|'[^']*'|"[^"]*"|(?<![\w$])\$([^\s$\d][^\s$]*?|)\$.*?\$\1\$|--[^\n]*|\/\*|;/gs;

const CONTROL = /^(begin|start transaction|commit|end|rollback|abort|prepare transaction)\b(.*)/;
const TO_SAVEPOINT = /^rollback( work| transaction)? to\b/;

/**
 * Gives `work` a view of `connection` on which BEGIN, COMMIT and ROLLBACK act on a savepoint. The
 * view refuses statements once `work` has ended. A late statement could otherwise fail or roll back
 * unnoticed after the job's completion.
 */
export async function withNesting<T>(
  connection: PostgresConnection,
  work: (transaction: Transaction) => Promise<T>,
): Promise<T> {
  let [isOpen, isNested, isRolledBack] = [true, false, false];
  let savepoints = 0;

  function translate({ text, words }: SqlStatement): string {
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
    const commits = verb === 'commit' || verb === 'end';
    if (opens && isNested) throw refuse('an earlier BEGIN is still open');
    if (commits && !isNested) throw refuse('the transaction commits when its function returns');
    if (!opens && !isNested) {
      // This is a ROLLBACK without a BEGIN. It is reported when `work` returns, because throwing
      // here would hide the error that the caller is about to throw.
      isRolledBack = true;
      return 'select';
    }
    isNested = opens;
    // Each savepoint has its own name, or the ROLLBACK after a failed BEGIN would reach an earlier
    // savepoint.
    if (opens) return `savepoint queue_contract_${++savepoints}`;
    return `${commits ? 'release' : 'rollback to'} savepoint queue_contract_${savepoints}`;
  }

  async function query(sql: string, values?: readonly unknown[]): Promise<never> {
    if (!isOpen) throw new TypeError('The transaction has ended.');
    if (typeof sql !== 'string') {
      throw new TypeError('tx.query takes its SQL as a string. With an ORM, use ctx.completeIn.');
    }
    const wasNested = isNested;
    try {
      const text = MAY_CONTROL.test(sql) ? split(sql).map(translate).join(';') : sql;
      return (await connection.query({ text, values })) as never;
    } catch (error) {
      // After a COMMIT that failed, the caller's ROLLBACK still has something to roll back.
      isNested ||= wasNested;
      throw error;
    }
  }

  const value = await withPublishes({ query }, work).finally(() => {
    isOpen = false;
  });
  if (isRolledBack)
    throw new TypeError('ctx.transaction was rolled back by a ROLLBACK of its own.');
  return value;
}

interface SqlStatement {
  readonly text: string;
  /** The statement in lower case and singly spaced, without comments and quoted text. */
  readonly words: string;
}

function split(sql: string): SqlStatement[] {
  const parts: SqlStatement[] = [];
  let [start, from, words] = [0, 0, ''];
  const close = (end: number) => {
    const plain = (words + sql.slice(from, end)).toLowerCase().trim().replace(/\s+/g, ' ');
    // A semicolon inside a function's BEGIN ATOMIC body does not end the statement.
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
