export const WEEK = '2026-08-10';

/** Three active customers, one of whom did nothing in the week, and one who has left. */
export async function addCustomers(db) {
  await db.query(`INSERT INTO customers (id, name, email, active) VALUES
    ('customer_0042', 'North Bakery', 'north@example.com', true),
    ('customer_0043', 'Bolts & <Nuts>', 'bolts@example.com', true),
    ('customer_0044', 'Quiet Books', 'quiet@example.com', true),
    ('customer_0045', 'Closed Café', 'closed@example.com', false)`);
  await db.query(`INSERT INTO activity (customer_id, day, title) VALUES
    ('customer_0042', '2026-08-09', 'Ordered flour'),
    ('customer_0042', '2026-08-10', 'Sent invoice 17'),
    ('customer_0042', '2026-08-16', 'Was paid for invoice 17'),
    ('customer_0042', '2026-08-17', 'Ordered yeast'),
    ('customer_0043', '2026-08-12', 'Named a product <img src=x>')`);
}
