// The service's handlers. Adoption leaves this file as it is.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Job, Payloads } from './jobs.js';
import { charge } from './services.js';

export type Handlers = { [Name in keyof Payloads]: (data: Payloads[Name]) => Promise<void> };

const BACKFILL_PAGES = 5;

const done = async (...words: unknown[]) => console.log(words.join(' '));

export function createHandlers(add: (job: Job) => Promise<unknown>): Handlers {
  const pagesDone = new Map<string, number>();
  return {
    'read-metadata': ({ photoId }) => done('read-metadata', photoId),
    thumbnail: ({ photoId, size }) => done('thumbnail', photoId, size),
    'detect-faces': ({ photoId }) => done('detect-faces', photoId),
    'group-faces': ({ faceIds }) => done('group-faces', faceIds),
    'read-text': ({ photoId, languages }) => done('read-text', photoId, languages),
    geocode: ({ photoId, position }) => done('geocode', photoId, position),
    'find-duplicates': ({ photoId }) => done('find-duplicates', photoId),
    'index-photo': ({ photoId, tags }) => done('index-photo', photoId, Object.keys(tags)),
    'write-sidecar': ({ photoId, rating }) => done('write-sidecar', photoId, rating ?? 'unrated'),
    'move-file': ({ from, to }) => done('move-file', from, to),
    'delete-files': ({ paths }) => done('delete-files', paths),
    async 'transcode-video'({ photoId, codec }) {
      await sleep(1500);
      await done('transcode-video', photoId, codec);
    },
    'all-thumbnails': ({ tenantId }) => done('all-thumbnails', tenantId),
    'all-faces': ({ tenantId }) => done('all-faces', tenantId),
    'all-metadata': ({ tenantId }) => done('all-metadata', tenantId),
    async backfill(data) {
      const page = (pagesDone.get(data.tenantId) ?? 0) + 1;
      pagesDone.set(data.tenantId, page);
      await done('backfill', data.tenantId, page);
      if (page < BACKFILL_PAGES) await add({ name: 'backfill', data });
    },
    'scan-folder': ({ folder }) => done('scan-folder', folder),
    'album-cover': ({ albumId }) => done('album-cover', albumId),
    'album-archive': ({ albumId }) => done('album-archive', albumId),
    'album-invite': ({ albumId }) => done('album-invite', albumId),
    'album-update': ({ albumId, added }) => done('album-update', albumId, added),
    welcome: ({ userId }) => done('welcome', userId),
    'export-user': ({ userId }) => done('export-user', userId),
    'delete-user': ({ userId }) => done('delete-user', userId),
    memories: ({ userId, day }) => done('memories', userId, day),
    'count-storage': ({ tenantId }) => done('count-storage', tenantId),
    charge,
    'empty-trash': ({ olderThanDays }) => done('empty-trash', olderThanDays),
    'clean-sessions': () => done('clean-sessions'),
    'check-version': () => done('check-version'),
  };
}
