// MCP-Nest at its lightest: one tool, no state, JSON replies, no log and no authentication.
import 'reflect-metadata';
import { Module } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { Payload } from '@nestjs/microservices';
import { FastifyAdapter } from '@nestjs/platform-fastify';
import { McpController, McpStrategy, StreamableHttpTransport, Tool } from '@rekog/mcp-nest';
import { z } from 'zod';

class Echo {
  echo({ text }) {
    return { content: [{ type: 'text', text }] };
  }
}
class EchoModule {}

// Plain JavaScript has no decorator syntax, so they are called.
Payload()(Echo.prototype, 'echo', 0);
const tool = Tool({ name: 'echo', description: 'Gives its text back.', parameters: z.object({ text: z.string() }) });
tool(Echo.prototype, 'echo', Object.getOwnPropertyDescriptor(Echo.prototype, 'echo'));
McpController()(Echo);
Module({ controllers: [Echo] })(EchoModule);

const transport = new StreamableHttpTransport({ statefulMode: false, enableJsonResponse: true, responseMode: 'json' });
const strategy = new McpStrategy({ name: 'echo', version: '1.0.0', transports: [transport], logging: false });
const app = await NestFactory.create(EchoModule, new FastifyAdapter(), { logger: false });
strategy.setHttpAdapter(app.getHttpAdapter());
app.connectMicroservice({ strategy });
await app.startAllMicroservices();
await app.listen(0, '127.0.0.1');
console.log(await app.getUrl());
