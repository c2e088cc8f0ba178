/** Prints what the workers audited, what the SMTP server received and what the store holds. */
export async function printReport({ db, store, inbox, messages, trail }) {
  const outcomes = trail.filter(({ event }) => event !== 'claimed');
  printTable(
    'What happened to each message',
    [...messages].map(([id, what]) => [
      what,
      outcomes
        .filter(({ messageId }) => messageId === id)
        .map(describe)
        .join(', then '),
    ]),
  );

  const customers = await db.query('SELECT id, email, active FROM customers ORDER BY id');
  printTable(
    'Mails per customer',
    customers.rows.map(({ id, email, active }) => [
      active ? id : `${id} (inactive)`,
      String(inbox.mails.filter(({ to }) => to === email).length),
    ]),
  );

  const letters = await store.deadLetters.list();
  printTable(
    'Dead letters, each kept with its bytes',
    letters.map(({ id, reason, bytes, messageId }) => [
      `#${id}`,
      reason,
      `${bytes} bytes`,
      messages.get(messageId),
    ]),
  );
}

function describe({ event, reason, error }) {
  const why = reason ?? error?.name;
  return why ? `${event} (${why})` : event;
}

function printTable(title, rows) {
  const width = (column) => Math.max(...rows.map((row) => row[column].length));
  console.log(`\n${title}`);
  for (const row of rows) {
    const cells = row.map((cell, column) => cell.padEnd(width(column)));
    console.log(`  ${cells.join('  ').trimEnd()}`);
  }
}
