import { Global, Module } from '@nestjs/common';
import { Gate } from './gate.js';
import { HealthController } from './health.controller.js';
import { HttpRouter } from './http-router.js';
import { MetricsController } from './metrics.controller.js';
import { ResourceMetadataController } from './resource-metadata.controller.js';
import { Responder } from './responder.js';
import { UnderWay } from './under-way.js';

const services = [Gate, HttpRouter, Responder];

@Global()
@Module({
  controllers: [HealthController, MetricsController, ResourceMetadataController],
  providers: [...services, UnderWay],
  exports: services,
})
export class HttpModule {}
