import { IsString } from 'class-validator';

/** The request that a command makes. */
export class HttpSpec {
  @IsString()
  path!: string;
}
