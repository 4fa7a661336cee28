import { createPublicKey, type KeyObject } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { resolve } from 'node:path';
import { readText } from '../../core/files/standalone.js';
import { isJsonObject, PurserError, SetupError, tryParseJson } from '../../core/kernel/standalone.js';
import type { Checkpoint } from '../../features/audit/index.js';
import { isCheckpoint } from '../../features/audit/standalone.js';
import { cannot } from '../wording.js';

const MAX_FILE_BYTES = 64 * 1024;

export interface TrustFlags {
  readonly checkpoint?: string;
  readonly publicKey?: string;
}

/** The checkpoint and the public key that an export is verified against. */
export interface Trust {
  readonly checkpoint: Checkpoint;
  readonly key: KeyObject;
  /** False if the key came from the checkpoint file. Someone who forges that file could also replace the key. */
  readonly keyIsIndependent: boolean;
}

export async function readTrust({ checkpoint: path, publicKey: keyPath }: TrustFlags): Promise<Trust | undefined> {
  if (path === undefined) {
    if (keyPath !== undefined) throw new SetupError('--public-key needs --checkpoint: only checkpoints are signed.');
    return undefined;
  }
  const saved = tryParseJson(await readSmallFile(path));
  const checkpoint = fieldOf(saved, 'checkpoint') ?? saved;
  if (!isCheckpoint(checkpoint)) {
    throw new SetupError(`${path} holds no checkpoint. Save the reply of GET /api/v1/audit/checkpoint.`);
  }
  const key = keyPath === undefined ? publicKeyOf(fieldOf(saved, 'public_key'), path) : await readPublicKey(keyPath);
  return { checkpoint, key, keyIsIndependent: keyPath !== undefined && resolve(keyPath) !== resolve(path) };
}

export async function readPublicKey(path: string): Promise<KeyObject> {
  return publicKeyOf(pemIn(await readSmallFile(path)), path);
}

function publicKeyOf(pem: unknown, path: string): KeyObject {
  const key = parsePublicKey(pem);
  if (key?.asymmetricKeyType === 'ed25519') return key;
  throw new SetupError(`${path} holds no Ed25519 public key. Give one as PEM, with --public-key.`);
}

/** Accepts a PEM file, a saved checkpoint reply, or the reply's `public_key` as a JSON string. */
function pemIn(text: string): unknown {
  const json = tryParseJson(text);
  return fieldOf(json, 'public_key') ?? json ?? text;
}

function fieldOf(value: unknown, field: string): unknown {
  return isJsonObject(value) ? value[field] : undefined;
}

function parsePublicKey(pem: unknown): KeyObject | undefined {
  try {
    return typeof pem === 'string' ? createPublicKey(pem) : undefined;
  } catch {
    return undefined;
  }
}

async function readSmallFile(path: string): Promise<string> {
  try {
    return await readText(createReadStream(path), { field: 'file', limit: MAX_FILE_BYTES });
  } catch (error) {
    if (error instanceof PurserError)
      throw new SetupError(`${path} is too large for a checkpoint or a key, or not text.`);
    throw cannot('read', path, error);
  }
}
