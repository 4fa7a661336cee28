import { Injectable } from '@nestjs/common';
import { callerOf, ProfileCache, type Credential } from '../access/index.js';
import { Settings } from '../config/index.js';
import { Database } from '../database/index.js';
import { Errors, invalidArguments, type JsonObject } from '../kernel/index.js';
import { DtoShape, IsId } from '../schema/index.js';
import { ActionRegistry } from './action-registry.service.js';
import { CallContext } from './call-context.js';
import { Dispatcher } from './dispatcher.service.js';
import { ErrorMapper } from './error-mapper.service.js';
import type { Reply } from './reply.js';

/** A caller that the host application has authenticated itself. */
export class HostCaller {
  /** Recorded as the principal `host:<name>`. */
  @IsId()
  name!: string;

  /** The profile whose grants the call has. */
  @IsId()
  profile!: string;
}

/** The entry point for code in the same process, which calls actions without a key. */
@Injectable()
export class Calls {
  constructor(
    private readonly registry: ActionRegistry,
    private readonly dispatcher: Dispatcher,
    private readonly profiles: ProfileCache,
    private readonly database: Database,
    private readonly errors: ErrorMapper,
    private readonly settings: Settings,
  ) {}

  /** Runs an action, such as `e_write.ingest`, through the normal pipeline. A failure is returned, not thrown. */
  async run(caller: HostCaller, actionId: string, args: JsonObject = {}): Promise<Reply> {
    try {
      const offered = this.registry.all().filter(({ upload, download }) => !upload && !download);
      const action = offered.find(({ id }) => id === actionId);
      if (!action) throw Errors.invalid_action({ allowed: offered.map(({ id }) => id) });
      const credential = await this.credentialOf(caller);
      return (await this.dispatcher.dispatch({
        credential,
        action,
        origin: this.origin(),
        sent: { ...args },
      })) as Reply;
    } catch (thrown) {
      return this.errors.toFailure(thrown);
    }
  }

  /** Creates a context for calling feature services directly. Services run no guards, so no scope is checked. */
  async context(caller: HostCaller): Promise<CallContext> {
    const credential = await this.credentialOf(caller);
    const { body_bytes } = this.settings.limits;
    return new CallContext(
      callerOf(credential),
      this.database.session(credential.principal),
      this.origin(),
      body_bytes,
    );
  }

  private origin() {
    return { transport: 'internal', baseUrl: this.settings.public_url?.replace(/\/+$/, '') } as const;
  }

  private async credentialOf(caller: HostCaller): Promise<Credential> {
    const { name, profile } = DtoShape.of(HostCaller).parse(caller, this.settings.limits, 'caller');
    const held = await this.profiles.named(this.database.session(), profile);
    if (!held) throw invalidArguments({ field: 'caller.profile', rule: 'enum' });
    return { principal: `host:${name}`, keyId: null, profiles: [held] };
  }
}
