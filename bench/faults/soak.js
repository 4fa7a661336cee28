// Ten minutes of steady load. Memory and the embedded database's write-ahead log must level off.
import assert from 'node:assert/strict';
import { readdirSync, readlinkSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { residentMb } from '../support/process-use.js';
import { ERRANDS } from './support/errands.js';
import { reckon } from './support/reckoning.js';
import { serve, startLoad } from './support/serve.js';

const SECONDS = 600;
const CALLS_A_SECOND = 30;
/** How far the median of the last third may lie above that of the middle third. The first third is for warming up. */
const MOST_GROWTH = { memoryMb: 20, openFiles: 5 };
const MOST_WAL_MB = 160;
const SEGMENT_MB = 16;

export default async function soak(context) {
  const { database, storage, scale } = context;
  const server = await serve(context);
  // Uploads fill the embedded database's log, and several times the bound must go through it even on a slow machine.
  const errands = [...Object.keys(ERRANDS), ...Array(database === 'embedded' ? 12 : 3).fill('upload')];
  const load = await startLoad(context, server, { callsASecond: CALLS_A_SECOND, errands, largeShare: 0.1 });

  const [samples, began, callsBefore] = [[], performance.now(), load.counts.calls];
  while (samples.length < Math.max(SECONDS * scale, 3)) {
    await sleep(1000);
    load.assertWell();
    const wal = database === 'embedded' && walOf(storage.dataDir);
    samples.push({ memoryMb: Math.round(residentMb(server.pid)), openFiles: openFiles(server.pid), ...wal });
  }
  const figures = {
    'calls a second': Math.round((load.counts.calls - callsBefore) / ((performance.now() - began) / 1000)),
  };

  for (const [name, most] of Object.entries(MOST_GROWTH)) {
    const medians = thirds(samples.map((sample) => sample[name])).map((third) => third[third.length >> 1]);
    assert(medians[2] - medians[1] <= most, `${name} does not level off. By thirds, it is ${medians.join(', ')}.`);
    figures[`${name}, median of each third`] = medians;
  }
  if (database === 'embedded') {
    const peaks = thirds(samples.map(({ walMb }) => walMb)).map((third) => third.at(-1));
    assert(Math.max(...peaks) <= MOST_WAL_MB, `The log does not level off. By thirds, it is ${peaks.join(', ')} MB.`);
    const { retiredMb } = samples.at(-1);
    assert(scale < 1 || retiredMb > MOST_WAL_MB, `Only ${retiredMb} MB went through the log, which proves nothing.`);
    Object.assign(figures, { 'walMb, peak of each third': peaks, 'walMb written and freed': retiredMb });
  }
  return { ...figures, ...(await reckon(server, load)) };
}

/** The embedded database keeps each of its files open once it has used it, so only a second handle on one counts. */
function openFiles(pid) {
  const paths = readdirSync(`/proc/${pid}/fd`).flatMap((descriptor) => {
    try {
      return readlinkSync(`/proc/${pid}/fd/${descriptor}`);
    } catch {
      // It was closed meanwhile.
      return [];
    }
  });
  return paths.length - new Set(paths.filter((path) => /\/database\/(?:base|global)\/[\w/.]+$/.test(path))).size;
}

/** Segments are numbered from 1, and 256 of them make up one step of the name's middle part. */
function walOf(dataDir) {
  const segments = readdirSync(join(dataDir, 'database/pg_wal')).filter((name) => /^[\dA-F]{24}$/.test(name));
  const [oldest] = segments.sort();
  const retired = parseInt(oldest.slice(8, 16), 16) * 256 + parseInt(oldest.slice(16), 16) - 1;
  return { walMb: segments.length * SEGMENT_MB, retiredMb: retired * SEGMENT_MB };
}

/** Each in rising order. */
function thirds(values) {
  const end = (third) => Math.round((values.length * third) / 3);
  return [0, 1, 2].map((third) => values.slice(end(third), end(third + 1)).sort((a, b) => a - b));
}
