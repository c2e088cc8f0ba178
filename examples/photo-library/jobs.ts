// Every kind of job in the service, as plain TypeScript types.

interface OfTenant {
  tenantId: string;
}

interface OfPhoto extends OfTenant {
  photoId: string;
}

interface OfAlbum extends OfTenant {
  albumId: string;
}

interface OfUser extends OfTenant {
  userId: string;
}

interface Sweep extends OfTenant {
  /** Also redo the photos that have been done. */
  force?: boolean;
}

export interface Charge extends OfTenant {
  invoiceId: string;
  /** @minimum 1 */
  cents: number;
  currency: 'EUR' | 'USD';
}

export interface Payloads {
  'read-metadata': OfPhoto;
  thumbnail: OfPhoto & { size: 'small' | 'large' };
  'detect-faces': OfPhoto;
  'group-faces': OfTenant & { faceIds: string[] };
  'read-text': OfPhoto & { languages: string[] };
  geocode: OfPhoto & { position: [latitude: number, longitude: number] };
  'find-duplicates': OfPhoto;
  'index-photo': OfPhoto & { tags: Record<string, string> };
  'write-sidecar': OfPhoto & { rating: number | null };
  'move-file': OfPhoto & { from: string; to: string };
  'delete-files': OfTenant & { paths: string[] };
  /** It takes hours. */
  'transcode-video': OfPhoto & { codec: 'h264' | 'av1' };
  'all-thumbnails': Sweep;
  'all-faces': Sweep;
  'all-metadata': Sweep;
  /** It queues itself again, with the same payload, until no page is left. */
  backfill: OfTenant;
  'scan-folder': OfTenant & { folder: string; exclude?: string[] };
  'album-cover': OfAlbum;
  'album-archive': OfAlbum & { requestedBy: string };
  'album-invite': OfAlbum & { email: string };
  'album-update': OfAlbum & { added: number };
  welcome: OfUser;
  'export-user': OfUser;
  'delete-user': OfUser & { immediately?: boolean };
  memories: OfUser & { day: string };
  'count-storage': OfTenant;
  charge: Charge;
  'empty-trash': { olderThanDays: number };
  'clean-sessions': undefined;
  'check-version': undefined;
}

export type Job = {
  [Name in keyof Payloads]: { name: Name; data: Payloads[Name] };
}[keyof Payloads];
