import { createCipheriv, createDecipheriv, createHmac, hkdfSync, randomBytes, timingSafeEqual } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { hasKeyFile, keyFile } from './key-file.js';
import { Settings } from './settings.js';

const FILE_NAME = 'encryption.key';
const NONCE_BYTES = 12;
const TAG_BYTES = 16;

/** Signs and encrypts with keys that are kept outside the database. Each purpose gets a key of its own. */
@Injectable()
export class Keyring {
  private root?: string;

  constructor(private readonly settings: Settings) {}

  /** Whether there is a key already. If not, its first use makes one. */
  get exists(): boolean {
    return this.settings.keys.encryption !== undefined || hasKeyFile(this.settings.data_dir, FILE_NAME);
  }

  sign(purpose: string, message: string): string {
    return createHmac('sha256', this.keyFor(purpose)).update(message).digest('base64url');
  }

  verify(purpose: string, message: string, signature: string): boolean {
    const [expected, given] = [Buffer.from(this.sign(purpose, message)), Buffer.from(signature)];
    return expected.length === given.length && timingSafeEqual(expected, given);
  }

  /** AES-256-GCM, as base64url of the nonce, the tag and the ciphertext. */
  encrypt(purpose: string, secret: string): string {
    const nonce = randomBytes(NONCE_BYTES);
    const cipher = createCipheriv('aes-256-gcm', this.keyFor(purpose), nonce);
    const ciphertext = Buffer.concat([cipher.update(secret), cipher.final()]);
    return Buffer.concat([nonce, cipher.getAuthTag(), ciphertext]).toString('base64url');
  }

  /** Gives `undefined` for what another key encrypted, or what was changed since. */
  decrypt(purpose: string, encrypted: string): string | undefined {
    const key = this.keyFor(purpose);
    const bytes = Buffer.from(encrypted, 'base64url');
    try {
      const decipher = createDecipheriv('aes-256-gcm', key, bytes.subarray(0, NONCE_BYTES), {
        authTagLength: TAG_BYTES,
      });
      decipher.setAuthTag(bytes.subarray(NONCE_BYTES, NONCE_BYTES + TAG_BYTES));
      return Buffer.concat([decipher.update(bytes.subarray(NONCE_BYTES + TAG_BYTES)), decipher.final()]).toString();
    } catch {
      return undefined;
    }
  }

  private keyFor(purpose: string): Buffer {
    this.root ??=
      this.settings.keys.encryption ??
      keyFile(this.settings.data_dir, FILE_NAME, () => randomBytes(32).toString('base64url'));
    return Buffer.from(hkdfSync('sha256', this.root, 'purser', purpose, 32));
  }
}
