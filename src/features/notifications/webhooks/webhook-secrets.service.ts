import { randomBytes } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { Keyring } from '../../../core/config/index.js';
import { invalidArguments } from '../../../core/kernel/index.js';
import { channelOf, type StoredWebhook, type WebhookSpec } from './webhook.dto.js';

const SECRET_PREFIX = 'whsec_';
const PURPOSE = 'webhook secret';
const URL_PURPOSE = 'webhook url';
const MASK = '/***';

@Injectable()
export class WebhookSecrets {
  constructor(private readonly keyring: Keyring) {}

  /** Returns the webhook to store. An unchanged secret or URL keeps its encrypted text, so it compares as equal. */
  seal({ secret, ...spec }: WebhookSpec, before?: StoredWebhook): StoredWebhook {
    const channel = channelOf(spec);
    const isMasked = spec.url === maskedUrl(spec.url);
    const isChat = channel === 'slack' || channel === 'teams';
    const keepsUrl = before?.encrypted_url !== undefined && [before.url, this.urlOf(before)].includes(spec.url);
    if (isMasked && !(isChat && keepsUrl)) throw invalidArguments({ field: 'url', rule: 'masked' });
    if (channel === 'standard') return { ...spec, secret: this.sealSecret(secret, before) };
    if (secret !== undefined) throw invalidArguments({ field: 'secret', rule: 'not_applicable' });
    if (!isChat) return spec;
    const encrypted_url = keepsUrl ? before.encrypted_url : this.keyring.encrypt(URL_PURPOSE, spec.url);
    return { ...spec, url: maskedUrl(spec.url), encrypted_url };
  }

  /** Decrypts the secret. Returns `undefined` if it was encrypted with a different key. */
  of(stored: StoredWebhook): string | undefined {
    return this.keyring.decrypt(PURPOSE, stored.secret ?? '');
  }

  urlOf({ url, encrypted_url }: StoredWebhook): string | undefined {
    return encrypted_url === undefined ? url : this.keyring.decrypt(URL_PURPOSE, encrypted_url);
  }

  private sealSecret(given: string | undefined, before?: StoredWebhook): string {
    if (before?.secret !== undefined && (given === undefined || given === this.of(before))) return before.secret;
    const secret = given ?? SECRET_PREFIX + randomBytes(32).toString('base64');
    if (!isWellFormed(secret)) throw invalidArguments({ field: 'secret', rule: 'format', expected: 'padded base64' });
    return this.keyring.encrypt(PURPOSE, secret);
  }
}

function maskedUrl(url: string): string {
  return new URL(url).origin + MASK;
}

/** Accepts only canonical base64, because the receivers' libraries differ in which other forms they accept. */
function isWellFormed(secret: string): boolean {
  return SECRET_PREFIX + Buffer.from(secret.slice(SECRET_PREFIX.length), 'base64').toString('base64') === secret;
}
