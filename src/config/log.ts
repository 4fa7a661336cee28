import { Injectable } from '@nestjs/common';
import { destination, pino, stdTimeFunctions, type Logger } from 'pino';
import pretty from 'pino-pretty';
import { describeError, showError } from './logged-error.js';
import { Settings } from './settings.js';

/** Put a caught error under `err`. Never pass content, arguments or secrets. */
export type LogFields = Record<string, unknown>;

const STANDARD_ERROR = 2;
const FOR_PEOPLE = { destination: STANDARD_ERROR, sync: true, singleLine: true, customPrettifiers: { err: showError } };

@Injectable()
export class Log {
  private readonly logger: Logger;

  constructor({ log }: Settings) {
    const forPeople = log.format === 'pretty' || (log.format === 'auto' && process.stderr.isTTY);
    this.logger = pino(
      {
        level: log.level,
        base: undefined,
        timestamp: stdTimeFunctions.isoTime,
        formatters: { level: (level) => ({ level }) },
        serializers: { err: (error: unknown) => (error === undefined ? error : describeError(error)) },
      },
      forPeople ? pretty(FOR_PEOPLE) : destination(STANDARD_ERROR),
    );
  }

  writes(level: 'debug' | 'info'): boolean {
    return this.logger.isLevelEnabled(level);
  }

  debug(message: string, fields: LogFields = {}): void {
    this.logger.debug(fields, message);
  }

  info(message: string, fields: LogFields = {}): void {
    this.logger.info(fields, message);
  }

  warn(message: string, fields: LogFields = {}): void {
    this.logger.warn(fields, message);
  }

  error(message: string, fields: LogFields = {}): void {
    this.logger.error(fields, message);
  }
}
