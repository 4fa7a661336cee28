import { Global, Module } from '@nestjs/common';
import { Gate } from './gate.js';
import { HealthController } from './health.controller.js';
import { HttpRouter } from './http-router.js';
import { ResourceMetadataController } from './resource-metadata.controller.js';
import { Responder } from './responder.js';

const services = [Gate, HttpRouter, Responder];

@Global()
@Module({ controllers: [HealthController, ResourceMetadataController], providers: services, exports: services })
export class HttpModule {}
