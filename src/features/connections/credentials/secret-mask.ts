import { unescape } from 'node:querystring';
import type { Connection } from '../../../core/config/index.js';
import { MASK } from '../../tools/index.js';

/** Masking a shorter header or variable, such as `1` or `true`, would only garble the text. */
const MIN_VALUE_LENGTH = 8;
/** Only this many of the newest tokens and rotated secrets are masked. Older ones have expired. */
const MAX_RECENT = 20;

/** Removes a connection's credentials from a text, in the encodings that a service may echo them in. */
export class SecretMask {
  private readonly fixed: string[];
  private recent: string[] = [];

  constructor({ url = '', headers, env, auth, secret_fields = {} }: Connection) {
    const [, userInfo = '', query = ''] = /^[^/]*\/\/(?:([^/?]*)@)?[^?]*\??(.*)$/s.exec(url) ?? [];
    const password = unescape(userInfo.slice(userInfo.indexOf(':') + 1)) || unescape(userInfo.slice(0, -1));
    const values = [...Object.values({ ...headers, ...env }), ...new URLSearchParams(query).values(), url];
    const bare = values.map((value) => value.replace(/^(?:Bearer|Basic|Token) +/i, ''));
    const basic = values.flatMap((value) =>
      /^Basic /i.test(value) ? Buffer.from(value.slice(6), 'base64').toString().split(':') : [],
    );
    this.fixed = [
      ...[...bare, ...basic].filter(({ length }) => length >= MIN_VALUE_LENGTH),
      ...[password, unescape(userInfo), auth?.client_secret ?? '', ...Object.values(secret_fields)],
    ];
  }

  add(secret: string): void {
    this.recent = [secret, ...this.recent.filter((other) => other !== secret)].slice(0, MAX_RECENT);
  }

  apply(text: string): string {
    const forms = [...this.fixed, ...this.recent].filter(Boolean).flatMap((secret) => {
      const inJson = JSON.stringify(secret).slice(1, -1);
      const inForm = new URLSearchParams({ '': secret }).toString().slice(1);
      return [
        secret,
        inJson,
        inJson.replaceAll('/', '\\/'),
        encodeURIComponent(secret),
        inForm,
        Buffer.from(secret).toString('base64'),
      ];
    });
    const longestFirst = [...new Set(forms)].sort((a, b) => b.length - a.length);
    return longestFirst.reduce((masked, form) => masked.replaceAll(form, MASK), text);
  }
}
