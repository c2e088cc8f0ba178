// The application's own data. `db` is a pg Pool or a PGlite database.

export async function createTables(db) {
  await db.query(`CREATE TABLE IF NOT EXISTS customers (
    id text PRIMARY KEY,
    name text NOT NULL,
    email text NOT NULL,
    active boolean NOT NULL DEFAULT true
  )`);
  await db.query(`CREATE TABLE IF NOT EXISTS activity (
    customer_id text NOT NULL REFERENCES customers ON DELETE CASCADE,
    day date NOT NULL,
    title text NOT NULL
  )`);
}

/** Each active customer, or just one, with what they did in the seven days from `week`. */
export async function weeklyActivity(db, week, customerId = null) {
  const { rows } = await db.query(
    `SELECT id, array_remove(array_agg(title ORDER BY day, title), NULL) AS titles
     FROM customers LEFT JOIN activity ON customer_id = id AND day - $1::date BETWEEN 0 AND 6
     WHERE active AND id = coalesce($2, id) GROUP BY id ORDER BY id`,
    [week, customerId],
  );
  return rows;
}

export async function findCustomer(db, id) {
  const { rows } = await db.query('SELECT name, email, active FROM customers WHERE id = $1', [id]);
  return rows[0];
}

export async function eraseCustomer({ db, store }, id) {
  // The customer goes first, so that no later run stores a digest for them again.
  await db.query('DELETE FROM customers WHERE id = $1', [id]);
  return store.erase(id);
}
