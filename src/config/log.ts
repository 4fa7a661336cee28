import { Injectable } from '@nestjs/common';
import { destination, pino, stdTimeFunctions, type Logger } from 'pino';
import pretty from 'pino-pretty';
import { codeOf, messageOf } from '../kernel/index.js';
import { Settings } from './settings.js';

/** Put a caught error under `err`. Never pass content, arguments or secrets. */
export type LogFields = Record<string, unknown>;

const STANDARD_ERROR = 2;
const FOR_PEOPLE = { destination: STANDARD_ERROR, sync: true, singleLine: true, customPrettifiers: { err: showError } };
/** A key, a bearer token, and the password in a URL. */
const SECRETS = /\bpsk_[\w-]+|(?<=\bBearer )[\w.~+/=-]{8,}|(?<=:\/\/[^\s:/@]{0,200}:)[^\s/]+(?=@)/g;
/** PostgreSQL's class of errors about a value. */
const DATA_EXCEPTION = /^22\w{3}$/;

interface DescribedError {
  readonly type?: string;
  readonly message: string;
  readonly code?: string;
  readonly stack?: string;
  readonly cause?: DescribedError;
}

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

/** Leaves out an error's other properties, because those of database errors hold the query's values. */
function describeError(error: unknown, depth = 0): DescribedError {
  const { name, stack, cause } = (error ?? {}) as Partial<Error>;
  const [said, code] = [messageOf(error), codeOf(error)];
  // PostgreSQL and `JSON.parse` quote the text that they cannot read.
  const quotesContent = DATA_EXCEPTION.test(code ?? '') || said.endsWith('is not valid JSON');
  const message = (quotesContent ? said.replace(/".*"/s, '"…"') : said).replace(SECRETS, '[secret]');
  const frames =
    typeof stack === 'string' ? stack.replace(said, () => message).replace(SECRETS, '[secret]') : undefined;
  const described = { type: name, message, code, stack: frames };
  return cause === undefined || depth > 3 ? described : { ...described, cause: describeError(cause, depth + 1) };
}

/** An error's text may come from outside, and must not steer the terminal. */
function showError(error: unknown): string {
  const { message, code, stack = message, cause } = error as DescribedError;
  const text = `${code === undefined ? '' : `[${code}] `}${stack}`.replace(/[^\P{Cc}\n]/gu, '\uFFFD');
  return cause ? `${text}\ncaused by ${showError(cause)}` : text;
}
