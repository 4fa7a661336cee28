import { once } from 'node:events';
import { connect } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';

/** A request as bytes. `length` is what it announces. */
export function onWire({ method, path, headers, body = '' }, length = Buffer.byteLength(body)) {
  const lines = Object.entries({ host: '127.0.0.1', 'content-length': length, ...headers }).map((pair) =>
    pair.join(': '),
  );
  return Buffer.concat([Buffer.from([`${method} ${path} HTTP/1.1`, ...lines, '', ''].join('\r\n')), Buffer.from(body)]);
}

/** A bare connection, which reads nothing unless it is told to. */
export class Client {
  static async connect(url) {
    const socket = connect({ host: '127.0.0.1', port: new URL(url).port, noDelay: true }).pause();
    // To be cut off is what many of them are for.
    socket.on('error', () => undefined);
    await once(socket, 'connect');
    return Object.assign(new Client(), { socket });
  }

  write(bytes) {
    return new Promise((resolve) => this.socket.write(bytes, resolve));
  }

  async trickle(bytes, pieces, pauseMs) {
    const step = Math.ceil(bytes.length / pieces);
    for (let at = 0; at < bytes.length && this.socket.writable; at += step) {
      await this.write(bytes.subarray(at, at + step));
      await sleep(pauseMs);
    }
  }

  async read(leastBytes) {
    let size = 0;
    for await (const piece of this.socket.iterator({ destroyOnReturn: false }))
      if ((size += piece.length) >= leastBytes) return;
    throw new Error(`The server closed the connection after ${size} bytes.`);
  }

  hangUp(abruptly) {
    if (abruptly && !this.socket.destroyed) this.socket.resetAndDestroy();
    else this.socket.destroy();
  }
}
