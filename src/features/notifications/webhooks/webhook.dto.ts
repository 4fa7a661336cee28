import { applyDecorators } from '@nestjs/common';
import {
  ArrayMaxSize,
  ArrayMinSize,
  IsArray,
  IsIn,
  IsInt,
  IsOptional,
  Length,
  Matches,
  MaxLength,
  Min,
} from 'class-validator';
import { Doc, Secret } from '../../../core/schema/index.js';

const FORMATS = ['standard', 'slack', 'teams'] as const;

const IsPatterns = (maxLength: number) =>
  applyDecorators(IsArray(), ArrayMinSize(1), ArrayMaxSize(100), Length(1, maxLength, { each: true }));

/** A webhook as an admin writes it. */
export class WebhookSpec {
  @Doc("Where each event is posted, or `mailto:` and addresses with commas between. A chat webhook's is shown masked.")
  @Matches(/^(?:https?:\/\/[^\s/?#@]+([/?][^\s#]*)?|mailto:[\w.+'-]+@[\w.-]+(?:,[\w.+'-]+@[\w.-]+)*)$/)
  @MaxLength(2000)
  url!: string;

  @Doc("`slack` and `teams` post a short message to those services' incoming webhooks. By default, `standard`.")
  @IsOptional()
  @IsIn(FORMATS)
  format?: (typeof FORMATS)[number];

  @Doc('`whsec_`, then 24 to 64 bytes in base64. Left out, the stored one stays, or one is made and shown once.')
  @IsOptional()
  @Matches(/^whsec_[A-Za-z0-9+/]{32,86}={0,2}$/)
  @Secret()
  secret?: string;

  @Doc('The event types to deliver, where `*` stands for any run of characters.')
  @IsPatterns(100)
  types: string[] = ['*'];

  @Doc('With this or `targets`, an event must name a command or a target that matches, and none that does not.')
  @IsOptional()
  @IsPatterns(300)
  commands?: string[];

  @Doc('Leaves out the events of other targets.')
  @IsOptional()
  @IsPatterns(300)
  targets?: string[];

  @Doc('Delivers the events after this one, when first set and when changed. By default, a webhook starts from now.')
  @IsOptional()
  @IsInt()
  @Min(0)
  since_seq?: number;
}

/** `secret` is encrypted. A chat webhook's `url` is masked, and the whole one is in `encrypted_url`. */
export type StoredWebhook = WebhookSpec & { encrypted_url?: string };

export function channelOf({ url, format = 'standard' }: WebhookSpec): typeof format | 'mail' {
  return url.startsWith('mailto:') ? 'mail' : format;
}
