import { IsBoolean, IsObject, IsOptional, Length } from 'class-validator';
import type { JsonObject } from '../../../core/kernel/index.js';
import { Doc, IsAttributes, IsId } from '../../../core/schema/index.js';

export class ExplainInput {
  @IsId()
  name!: string;

  @IsId()
  unit!: string;

  @IsId()
  command!: string;

  @Doc('As in `tool_run`. Files are read from your own workspace.')
  @IsOptional()
  @IsObject()
  params?: JsonObject;

  @IsAttributes("The caller's attributes.")
  attributes?: Record<string, string>;

  @Doc('The caller, whose budgets count. The default is you.')
  @IsOptional()
  @Length(1, 1024)
  principal?: string;

  @Doc('Takes the call to be a step of an open run, for a command in `run_commands`.')
  @IsOptional()
  @IsBoolean()
  in_run?: boolean;
}

export interface Explanation {
  decision: 'allow' | 'ask' | 'deny';
  /** The rule or the budget that decides it. */
  rule?: string;
  approvers?: number;
  /** The person whom an agent acts for may not approve. */
  independent?: boolean;
  line?: number;
  /** For a denial, the code that the caller would get. */
  error_code?: string;
}
