// Requests as plain data, so that a scenario can send them whole, slowly or damaged.
import { Agent, request as httpRequest } from 'node:http';
import { Readable } from 'node:stream';

const MODERN = '2026-07-28';
const PATIENCE_MS = 300_000;
const agent = new Agent({ keepAlive: true });

const headersOf = (key) => ({
  authorization: `Bearer ${key}`,
  'content-type': 'application/json',
  accept: 'application/json, text/event-stream',
});

/** As in `rest(key, 'PUT /lanes/notes', {})`. Text, bytes and streams are sent as they are, and the rest as JSON. */
export function rest(key, line, body) {
  const [method, path] = line.split(' ');
  const isRaw = typeof body === 'string' || Buffer.isBuffer(body) || body?.pipe;
  return { method, path: `/api/v1${path}`, headers: headersOf(key), body: isRaw ? body : JSON.stringify(body) };
}

export function mcp2025(key, name, args) {
  const message = { jsonrpc: '2.0', id: 1, method: 'tools/call', params: { name, arguments: args } };
  return { method: 'POST', path: '/mcp', headers: headersOf(key), body: JSON.stringify(message) };
}

export function mcp2026(key, name, args) {
  const _meta = {
    'io.modelcontextprotocol/protocolVersion': MODERN,
    'io.modelcontextprotocol/clientInfo': { name: 'faults', version: '1' },
    'io.modelcontextprotocol/clientCapabilities': {},
  };
  const message = { jsonrpc: '2.0', id: 1, method: 'tools/call', params: { name, arguments: args, _meta } };
  const headers = { ...headersOf(key), 'mcp-protocol-version': MODERN, 'mcp-method': 'tools/call', 'mcp-name': name };
  return { method: 'POST', path: '/mcp', headers, body: JSON.stringify(message) };
}

/** Gives the response as soon as its head is in. */
export function open(url, { method, path, headers, body }) {
  const { hostname: host, port } = new URL(url);
  const length = body === undefined || body.pipe ? {} : { 'content-length': Buffer.byteLength(body) };
  return new Promise((resolve, reject) => {
    const options = { host, port, method, path, headers: { ...length, ...headers }, agent, timeout: PATIENCE_MS };
    const request = httpRequest(options, resolve).on('error', reject);
    request.on('timeout', () => request.destroy(new Error(`No answer within ${PATIENCE_MS} ms.`)));
    if (body?.pipe) body.pipe(request);
    else request.end(body);
  });
}

/** `reply` is Purser's own, from either transport. A download is `{ ok: true }`, and a JSON-RPC error has `rpc`. */
export async function send(url, request) {
  const began = performance.now();
  const response = await open(url, request);
  const bytes = Buffer.concat(await response.toArray());
  const isDownload = 'content-disposition' in response.headers;
  const reply = isDownload ? { ok: true } : replyIn(bytes.toString());
  return { status: response.statusCode, reply, bytes, isDownload, ms: performance.now() - began };
}

function replyIn(text) {
  const lastEvent = text.startsWith('event:') ? text.trimEnd().split('\ndata: ').at(-1) : text;
  if (!/^[[{]/.test(lastEvent)) return {};
  const [message = {}] = [JSON.parse(lastEvent)].flat();
  if (!message.jsonrpc) return message;
  return message.result?.content ? JSON.parse(message.result.content[0].text) : { rpc: message.error };
}

export const closeConnections = () => agent.destroy();

/** A stream of that many bytes, which takes no memory. */
export function bytesOf(size) {
  const piece = Buffer.alloc(2 ** 20, 'a line of text\n');
  return Readable.from(
    (function* () {
      for (let left = size; left > 0; left -= piece.length) yield piece.subarray(0, left);
    })(),
  );
}
