// The two calls, on a good message and several bad ones.
import { decodeForConsume, encodeForPublish, InvalidMessageError } from 'queue-contract';

const command = {
  schema_version: 1,
  job_id: 'digest-2026-08-10-customer-0042',
  customer_id: 'customer_0042',
  digest_ref: 'digest_91af',
};

function show(title, call) {
  console.log(`\n  ${title}`);
  try {
    console.log(`    ok: ${call()}`);
  } catch (error) {
    if (!(error instanceof InvalidMessageError)) throw error;
    console.log(`    ${error.code}: ${error.message}`);
    if (error.hint) console.log(`    hint: ${error.hint}`);
  }
}

const publish = (title, value) => show(title, () => `${encodeForPublish(value).length} bytes`);
const consume = (title, body) => show(title, () => decodeForConsume(body).job_id);

console.log('The producer calls encodeForPublish');
publish('A good command', command);
publish('No digest_ref', { ...command, digest_ref: undefined });
publish('A Date, which would arrive as a string', { ...command, sent_at: new Date() });
publish('A retrieval trace left in by mistake', { ...command, trace: '界'.repeat(90_000) });

console.log('\nThe consumer calls decodeForConsume');
consume('The good command', encodeForPublish(command));
consume('Cut off on the way', JSON.stringify(command).slice(0, 40));
consume('Encoded twice', JSON.stringify(JSON.stringify(command)));
consume('A version from the future', JSON.stringify({ ...command, schema_version: 2 }));
console.log();
