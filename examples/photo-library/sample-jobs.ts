import type { Job } from './jobs.js';

export const NIGHTLY_JOBS: Job[] = [
  { name: 'empty-trash', data: { olderThanDays: 30 } },
  { name: 'clean-sessions', data: undefined },
  { name: 'check-version', data: undefined },
];

/** One job of each other type. The same thumbnail is asked for twice. */
export function jobsOf(tenantId: string): Job[] {
  const tenant = { tenantId };
  const photo = { tenantId, photoId: `${tenantId}/p1` };
  const album = { tenantId, albumId: `${tenantId}/a1` };
  const user = { tenantId, userId: `${tenantId}/u1` };
  const invoice = { tenantId, invoiceId: `${tenantId}/i1` };
  return [
    { name: 'read-metadata', data: photo },
    { name: 'thumbnail', data: { ...photo, size: 'small' } },
    { name: 'thumbnail', data: { ...photo, size: 'small' } },
    { name: 'detect-faces', data: photo },
    { name: 'group-faces', data: { ...tenant, faceIds: ['f1', 'f2'] } },
    { name: 'read-text', data: { ...photo, languages: ['en'] } },
    { name: 'geocode', data: { ...photo, position: [59.33, 18.07] } },
    { name: 'find-duplicates', data: photo },
    { name: 'index-photo', data: { ...photo, tags: { place: 'harbour' } } },
    { name: 'write-sidecar', data: { ...photo, rating: null } },
    { name: 'move-file', data: { ...photo, from: 'upload/1.jpg', to: '2026/1.jpg' } },
    { name: 'delete-files', data: { ...tenant, paths: ['upload/0.jpg'] } },
    { name: 'transcode-video', data: { ...photo, codec: 'av1' } },
    { name: 'all-thumbnails', data: { ...tenant, force: true } },
    { name: 'all-faces', data: tenant },
    { name: 'all-metadata', data: tenant },
    { name: 'backfill', data: tenant },
    { name: 'scan-folder', data: { ...tenant, folder: 'upload' } },
    { name: 'album-cover', data: album },
    { name: 'album-archive', data: { ...album, requestedBy: user.userId } },
    { name: 'album-invite', data: { ...album, email: 'guest@example.com' } },
    { name: 'album-update', data: { ...album, added: 3 } },
    { name: 'welcome', data: user },
    { name: 'export-user', data: user },
    { name: 'delete-user', data: user },
    { name: 'memories', data: { ...user, day: '2026-08-01' } },
    { name: 'count-storage', data: tenant },
    { name: 'charge', data: { ...invoice, cents: 499, currency: 'EUR' } },
  ];
}
