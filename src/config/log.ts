import { Injectable } from '@nestjs/common';
import { destination, pino, stdTimeFunctions, type Logger } from 'pino';
import pretty from 'pino-pretty';
import { codeOf, messageOf } from '../kernel/index.js';
import { Settings } from './settings.js';

/** Put a caught error under `err`. Never pass content, arguments or secrets. */
export type LogFields = Record<string, unknown>;

const STANDARD_ERROR = 2;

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
        serializers: { err: describeError },
      },
      forPeople ? pretty({ destination: STANDARD_ERROR, sync: true }) : destination(STANDARD_ERROR),
    );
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

/** Leaves out an error's other properties, because those of database errors hold the query's values. */
function describeError(error: unknown, depth = 0): LogFields {
  const { name, stack, cause } = (error ?? {}) as Partial<Error>;
  const described = { type: name, message: messageOf(error), code: codeOf(error), stack };
  return cause === undefined || depth > 3 ? described : { ...described, cause: describeError(cause, depth + 1) };
}
