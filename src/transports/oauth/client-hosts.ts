import { matchesAny } from '../../core/kernel/index.js';

const LOOPBACK = ['localhost', '127.0.0.1', '[::1]'];

export const isLoopback = ({ hostname }: URL) => LOOPBACK.includes(hostname);

/** Applies `oauth.client_hosts`. */
export class ClientHosts {
  private readonly hosts: string[];
  private readonly schemes: string[];

  constructor(
    entries: readonly string[],
    private readonly ownUrl: URL,
  ) {
    const all = entries.map((entry) => entry.toLowerCase().replace(/\/\/$/, ''));
    this.hosts = all.filter((entry) => !entry.endsWith(':'));
    this.schemes = all.filter((entry) => entry.endsWith(':'));
  }

  /** A code travels without TLS only within the person's own machine. */
  mayRedirectTo(address: unknown): boolean {
    const url = typeof address === 'string' ? URL.parse(address) : null;
    if (!url || url.username !== '' || url.password !== '') return false;
    if (url.protocol !== 'https:' && url.protocol !== 'http:') return this.schemes.includes(url.protocol);
    return matchesAny(this.hosts, url.hostname) && (url.protocol === 'https:' || isLoopback(url));
  }

  /** In a fetch, `localhost` is the server's own machine. Strangers must not be able to reach it. */
  mayFetch(url: URL): boolean {
    return (
      url.protocol === 'https:' && matchesAny(this.hosts, url.hostname) && (!isLoopback(url) || isLoopback(this.ownUrl))
    );
  }
}

/** What the person is shown of a redirect: its host, or an app's scheme. */
export function placeOf(redirect: URL): string {
  return /^https?:$/.test(redirect.protocol) ? redirect.host : `${redirect.protocol}//${redirect.host}`;
}
