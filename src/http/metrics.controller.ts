import { Controller } from '@nestjs/common';
import { METRICS_SCOPE, RateLimiter } from '../access/index.js';
import { Dispatcher, type CallContext, type Reply } from '../actions/index.js';
import { Errors } from '../kernel/index.js';
import { Metrics } from '../telemetry/index.js';
import type { Exchange } from './exchange.js';
import { Gate } from './gate.js';
import { Responder } from './responder.js';
import { Route } from './route.decorator.js';

@Controller()
export class MetricsController {
  constructor(
    private readonly gate: Gate,
    private readonly limiter: RateLimiter,
    private readonly dispatcher: Dispatcher,
    private readonly responder: Responder,
    private readonly metrics: Metrics,
  ) {}

  /** A scrape is no call, so that it does not show in what it measures. A refused one is, to reach the trail. */
  @Route('GET /metrics')
  async scrape(exchange: Exchange): Promise<void> {
    const credential = await this.gate.admit(exchange);
    if (credential.profiles.some((profile) => profile.has(METRICS_SCOPE))) {
      this.limiter.take(credential.principal);
      exchange.send(200, this.metrics.contentType, await this.metrics.scrape());
    } else {
      const origin = { transport: 'rest', span: exchange.span } as const;
      const refusal = await this.dispatcher.dispatch({ credential, origin, sent: {}, action: refuse });
      this.responder.reply(exchange, refusal as Reply);
    }
  }
}

function refuse(call: CallContext): never {
  call.action = 'metrics';
  throw Errors.forbidden().denied();
}
