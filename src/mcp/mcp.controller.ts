import { classifyInboundRequest, PARSE_ERROR } from '@modelcontextprotocol/server';
import { Controller } from '@nestjs/common';
import { Gate, Route, type Exchange } from '../http/index.js';
import { PurserError } from '../kernel/index.js';
import { mendArguments } from './mend-arguments.js';
import { Revision2025 } from './revision-2025.js';
import { Revision2026 } from './revision-2026.js';

const SERVER_ERROR = -32000;

/** One endpoint for both generations of the protocol. */
@Controller()
export class McpController {
  constructor(
    private readonly gate: Gate,
    private readonly revision2025: Revision2025,
    private readonly revision2026: Revision2026,
  ) {}

  @Route('ALL /mcp')
  async serve(exchange: Exchange): Promise<void> {
    const credential = await this.gate.admit(exchange);
    if (exchange.request.method !== 'POST') {
      // With no state between requests, there is no stream to open and no session to end.
      exchange.sendJson(405, protocolError(SERVER_ERROR, 'Method not allowed'), { allow: 'POST' });
      return;
    }
    const body = await exchange.json().catch((error: unknown) => {
      if (!(error instanceof PurserError) || error.code !== 'invalid_arguments') throw error;
    });
    if (body === undefined) {
      exchange.sendJson(400, protocolError(PARSE_ERROR, 'Parse error'));
      return;
    }

    mendArguments(body);
    const { kind } = classifyInboundRequest({
      httpMethod: 'POST',
      protocolVersionHeader: exchange.header('mcp-protocol-version'),
      mcpMethodHeader: exchange.header('mcp-method'),
      mcpNameHeader: exchange.header('mcp-name'),
      body,
    });
    exchange.response.setHeader('cache-control', 'private, no-store');
    await (kind === 'legacy' ? this.revision2025 : this.revision2026).serve(exchange, credential, body);
  }
}

function protocolError(code: number, message: string) {
  return { jsonrpc: '2.0', id: null, error: { code, message } };
}
