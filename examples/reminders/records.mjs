// The application's own data. `db` is a pg Pool or a PGlite database.

const TABLES = [
  'users (id text PRIMARY KEY, name text NOT NULL, email text NOT NULL)',
  `templates (
    id text, version integer, subject text NOT NULL, body text NOT NULL,
    PRIMARY KEY (id, version)
  )`,
  `attachments (
    id text PRIMARY KEY, user_id text NOT NULL REFERENCES users ON DELETE CASCADE,
    filename text NOT NULL, content bytea NOT NULL
  )`,
  'events (id text PRIMARY KEY, received_at timestamptz NOT NULL DEFAULT now())',
  `deliveries (
    event_id text PRIMARY KEY, user_id text NOT NULL REFERENCES users ON DELETE CASCADE,
    template_version integer NOT NULL, provider_id text NOT NULL
  )`,
];

export async function createTables(db) {
  for (const table of TABLES) await db.query(`CREATE TABLE IF NOT EXISTS ${table}`);
}

export async function inTransaction(db, work) {
  if (db.transaction) return db.transaction(work);
  const client = await db.connect();
  try {
    await client.query('BEGIN');
    await work(client);
    await client.query('COMMIT');
    client.release();
  } catch (error) {
    // Closing the connection rolls back, even if the connection is what failed.
    client.release(true);
    throw error;
  }
}

export async function insertEvent(db, id) {
  await db.query('INSERT INTO events (id) VALUES ($1) ON CONFLICT DO NOTHING', [id]);
}

export async function findUser(db, id) {
  const { rows } = await db.query('SELECT name, email FROM users WHERE id = $1', [id]);
  return rows[0];
}

/** The named version, or else the latest. */
export async function findTemplate(db, id, version = null) {
  const { rows } = await db.query(
    `SELECT version, subject, body FROM templates
     WHERE id = $1 AND ($2::numeric IS NULL OR version = $2) ORDER BY version DESC LIMIT 1`,
    [id, version],
  );
  return rows[0];
}

/** Only the user's own: a command must not be able to mail someone else's file. */
export async function findAttachments(db, userId, ids) {
  const { rows } = await db.query(
    'SELECT filename, content FROM attachments WHERE user_id = $1 AND id = ANY($2) ORDER BY id',
    [userId, ids],
  );
  return rows;
}

export async function insertDelivery(db, job, { version, providerId }) {
  await db.query(
    'INSERT INTO deliveries (event_id, user_id, template_version, provider_id) VALUES ($1, $2, $3, $4)',
    [job.event_id, job.user_id, version, providerId],
  );
}
