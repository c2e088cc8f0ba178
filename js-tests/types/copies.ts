// A contract from the CommonJS copy of the types fits the ESM copy, and the reverse.
import { type Contract, decodeForConsume, type WeeklyDigest, weeklyDigest } from 'queue-contract';
import { required, takesRequired } from './required.cjs';
import { same } from './same.js';

required satisfies Contract;
const ping = decodeForConsume('{}', required);
same<typeof ping, { schema_version: 1; id: string }>(true);
const digest = takesRequired(weeklyDigest);
same<typeof digest, WeeklyDigest>(true);
