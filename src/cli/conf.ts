import { stringify } from 'yaml';
import { readEntries, type ConfChange, type ConfEntry, type KindSchema } from '../admin/index.js';
import { explainRefusal } from '../config/index.js';
import { PurserError, type JsonObject } from '../kernel/index.js';
import { asAdmin, type AdminClient } from './admin-client.js';
import { changedKeys, writeChange } from './conf-writer.js';
import type { AdminFlags } from './options.js';
import { confDirOf } from './settings-of.js';

type ConfFlags = AdminFlags & { readonly prune?: boolean; readonly exitCode?: boolean };

const DIFFERENT = 3;
const LABELS = { create: 'only in the folder', update: 'differs', extra: 'only in the database', delete: 'deleted' };

export function diff(flags: ConfFlags): Promise<void> {
  return asAdmin(flags, async (client) => {
    const { changes } = await send(client, 'diff', confDirOf(flags));
    for (const change of changes) {
      console.log(`${change.kind}/${change.name}: ${LABELS[change.change]}`);
      if (change.change === 'update') printKeys(change);
    }
    if (changes.length === 0) console.log('The folder and the database agree.');
    else if (flags.exitCode) process.exitCode = DIFFERENT;
  });
}

export function apply(flags: ConfFlags): Promise<void> {
  return asAdmin(flags, async (client) => {
    const { changes } = await send(client, 'apply', confDirOf(flags), flags.prune);
    const made = changes.filter(({ change }) => change !== 'extra');
    for (const { kind, name, change } of made) console.log(`${kind}/${name}: ${change}d`);
    if (made.length === 0) console.log('Nothing to change.');
  });
}

export function exportToFolder(flags: ConfFlags): Promise<void> {
  return asAdmin(flags, async (client) => {
    const confDir = confDirOf(flags);
    const { changes, entries } = await send(client, 'diff', confDir);
    const wanted = changes.filter(({ change }) => change !== 'create' || flags.prune);
    for (const change of wanted) {
      const path = writeChange(confDir, change, entryOf(entries, change));
      console.log(`${change.kind}/${change.name}: ${change.before ? 'written to' : 'removed from'} ${path}`);
    }
    if (wanted.length === 0) console.log('Nothing to change.');
  });
}

async function send(client: AdminClient, verb: 'diff' | 'apply', confDir: string, prune = false) {
  const { kinds } = await client<{ kinds: KindSchema[] }>('GET /conf/kinds');
  const entries = kinds.flatMap((kind) => readEntries(confDir, kind));
  try {
    const sent = entries.map(({ kind, name, spec }) => ({ kind, name, spec }));
    return { entries, ...(await client<{ changes: ConfChange[] }>(`POST /conf/${verb}`, { entries: sent, prune })) };
  } catch (error) {
    const entry = error instanceof PurserError ? entryOf(entries, error.fields) : undefined;
    throw entry ? explainRefusal(error, entry.locate) : error;
  }
}

function entryOf(entries: ConfEntry[], { kind, name }: { kind?: unknown; name?: unknown }): ConfEntry | undefined {
  return entries.find((entry) => entry.kind === kind && entry.name === name);
}

/** `-` is the database, and `+` the folder. */
function printKeys(change: ConfChange): void {
  const lines = (sign: string, side: JsonObject | undefined, key: string) =>
    side?.[key] === undefined
      ? []
      : stringify({ [key]: side[key] })
          .trimEnd()
          .split('\n')
          .map((line) => `  ${sign} ${line}`);
  for (const key of changedKeys(change)) {
    console.log([...lines('-', change.before, key), ...lines('+', change.after, key)].join('\n'));
  }
}
