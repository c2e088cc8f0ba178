import type { OffloadRecords } from '../../../store/offloads.js';
import type { Tables } from './tables.js';

export function offloadRecords({ offloads, now }: Tables): OffloadRecords {
  return {
    async add(record, forMs) {
      if (!offloads.has(record.name)) offloads.set(record.name, { ...record, time: now() + forMs });
    },
    isEmpty: async () => offloads.size === 0,
    readData: async (name) => offloads.get(name)?.data,
    async keep(names, forMs) {
      for (const record of names.map((name) => offloads.get(name))) {
        if (record?.time) record.time = Math.max(record.time, now() + forMs);
      }
    },
    async release(subjectHash, isDryRun) {
      const owned = [...offloads.values()].filter((record) =>
        record.subjectHashes.includes(subjectHash),
      );
      for (const record of isDryRun ? [] : owned) {
        Object.assign(record, { subjectHashes: [], data: undefined, time: 0 });
      }
      return owned.map(({ name, home }) => ({ name, home }));
    },
    findSpent: async (home, until, limit) =>
      [...offloads.values()]
        .filter((record) => record.home === home && record.time <= until)
        .slice(0, limit)
        .map(({ name }) => name),
    async remove(names) {
      for (const name of names) offloads.delete(name);
    },
  };
}
