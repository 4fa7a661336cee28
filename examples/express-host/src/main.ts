import { ValidationPipe } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { ExpressAdapter } from '@nestjs/platform-express';
import { AppModule } from './app.module.js';

const app = await NestFactory.create(AppModule, new ExpressAdapter());
app.useGlobalPipes(new ValidationPipe());
app.enableShutdownHooks();
await app.listen(process.env.PORT ?? 3000, '127.0.0.1');
process.stdout.write(`The help desk is at ${await app.getUrl()}\n`);
