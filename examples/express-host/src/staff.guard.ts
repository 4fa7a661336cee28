import { createHash, timingSafeEqual } from 'node:crypto';
import type { IncomingMessage } from 'node:http';
import type { CanActivate, ExecutionContext } from '@nestjs/common';

const digest = (text: string) => createHash('sha256').update(text).digest();

/** Stands for the application's own sign-in. It guards all its routes, and none of Purser's. */
export class StaffGuard implements CanActivate {
  constructor(private readonly token: string) {}

  canActivate(context: ExecutionContext): boolean {
    const sent = context.switchToHttp().getRequest<IncomingMessage>().headers['x-staff-token'];
    return typeof sent === 'string' && timingSafeEqual(digest(sent), digest(this.token));
  }
}
