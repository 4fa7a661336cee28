import { SUPPORTED_PROTOCOL_VERSIONS } from '@modelcontextprotocol/sdk/types.js';
import { isJsonContentType, type InboundClassificationOutcome } from '@modelcontextprotocol/server';
import type { Exchange } from '../http/index.js';
import { isJsonObject, type JsonObject } from '../kernel/index.js';

const MODERN_REVISION = '2026-07-28';
const PARAMS = new Set(['name', 'arguments', '_meta']);
const TASK = 'io.modelcontextprotocol/related-task';

/** A well-formed `tools/call` that wants nothing but its result. */
export interface PlainCall {
  readonly id: string | number;
  readonly params: { readonly name: string; readonly arguments?: JsonObject; readonly _meta?: JsonObject };
}

/**
 * Building an SDK server costs more than most calls do, so these are answered without one. Whatever is unusual or
 * wrong is no plain call, and the SDKs judge it.
 */
export function isPlainCall(exchange: Exchange, route: InboundClassificationOutcome, body: unknown): body is PlainCall {
  if (!isJsonObject(body)) return false;
  const { jsonrpc, id, method, params, ...others } = body;
  return (
    Object.keys(others).length === 0 &&
    jsonrpc === '2.0' &&
    method === 'tools/call' &&
    (typeof id === 'string' || Number.isSafeInteger(id)) &&
    arePlainParams(params) &&
    isJsonContentType(exchange.header('content-type')) &&
    headersAgree(exchange, route, params.name)
  );
}

function arePlainParams(params: unknown): params is PlainCall['params'] {
  if (!isJsonObject(params) || !Object.keys(params).every((key) => PARAMS.has(key))) return false;
  const { name, arguments: args = {}, _meta: meta = {} } = params;
  const wantsMore = !isJsonObject(meta) || 'progressToken' in meta || TASK in meta;
  return typeof name === 'string' && isJsonObject(args) && !wantsMore;
}

function headersAgree(exchange: Exchange, route: InboundClassificationOutcome, name: string): boolean {
  const revision = exchange.header('mcp-protocol-version');
  if (route.kind === 'legacy') return revision === undefined || SUPPORTED_PROTOCOL_VERSIONS.includes(revision);
  return (
    route.kind === 'modern' &&
    revision === MODERN_REVISION &&
    exchange.header('mcp-method') === 'tools/call' &&
    exchange.header('mcp-name') === name
  );
}
