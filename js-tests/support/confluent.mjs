// Confluent's client, built against conda-forge's librdkafka. Its own install script downloads a binary.
import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { root, run } from '../../scripts/shell.mjs';
import { install } from './server-process.mjs';

const { bin, skip } = install('librdkafka', 'librdkafka=2.14');
export const skipWithoutConfluent = skip;

export function loadConfluent() {
  const prefix = join(root, '.toolchain/confluent');
  const folder = join(prefix, 'node_modules/@confluentinc/kafka-javascript');
  if (!existsSync(join(folder, 'build/Release/confluent-kafka-javascript.node'))) {
    const packages = ['@confluentinc/kafka-javascript@1.9.0', 'node-gyp@11'];
    run('npm', ['install', '--prefix', prefix, '--ignore-scripts', ...packages]);
    const [include, lib] = ['include', 'lib'].map((name) => join(dirname(bin), name));
    const env = {
      ...process.env,
      BUILD_LIBRDKAFKA: '0',
      CKJS_LINKING: 'dynamic',
      CXXFLAGS: `-O0 -I${include} -I${include}/librdkafka`,
      LDFLAGS: `-L${lib} -Wl,-rpath,${lib}`,
    };
    const args = ['rebuild', '--jobs=2', `--nodedir=${dirname(dirname(process.execPath))}`];
    run(join(prefix, 'node_modules/.bin/node-gyp'), args, { cwd: folder, env });
  }
  return createRequire(import.meta.url)(folder).KafkaJS;
}
