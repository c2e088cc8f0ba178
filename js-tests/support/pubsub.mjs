// Google's Pub/Sub emulator, which is a component of its Cloud CLI.
import { existsSync, readdirSync, realpathSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { freePort, listensOn, serverHome } from './server-process.mjs';

const folder = process.env.PATH.split(delimiter)
  .map((bin) => join(bin, 'gcloud'))
  .filter(existsSync)
  .map((gcloud) => join(realpathSync(gcloud), '../../platform/pubsub-emulator/lib'))
  .find(existsSync);
const NEEDED = 'Pub/Sub needs Java, and the pubsub-emulator of the Google Cloud CLI';
if (!folder && process.env.CI) throw new Error(`${NEEDED}.`);
export const skipWithoutPubsub = !folder && NEEDED;

export async function startPubsub() {
  const port = await freePort();
  const home = serverHome('pubsub');
  const jar = join(
    folder,
    readdirSync(folder).find((file) => file.endsWith('.jar')),
  );
  const java = ['-Xmx512m', '-XX:TieredStopAtLevel=1', '-XX:+UseSerialGC', '-jar', jar];
  await home.start('java', [...java, '--host=127.0.0.1', `--port=${port}`], {}, () =>
    listensOn(port),
  );
  return { port, stop: home.stop };
}
