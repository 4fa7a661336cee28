import { Injectable } from '@nestjs/common';
import { personOf } from '../../../core/access/index.js';
import { type CallContext } from '../../../core/actions/index.js';
import { Settings, type Connection } from '../../../core/config/index.js';
import { HttpClient } from '../../../core/outbound/index.js';
import { AccountStore } from '../accounts/account.store.js';
import { isPersonal } from '../accounts/upstream-issuer.service.js';
import { type DeclaredUnit } from '../unit.driver.js';
import { Credentials } from './credentials.js';

/** Keeps one `Credentials` for each connection, so that all its units share a token. */
@Injectable()
export class CredentialsRegistry {
  private readonly byConnection = new Map<Connection, Credentials>();

  constructor(
    private readonly http: HttpClient,
    private readonly accounts: AccountStore,
    private readonly settings: Settings,
  ) {}

  /** The credentials for one call. On a `per_user` connection, they hold the token of the call's person. */
  forCall({ connection, connectionName }: DeclaredUnit, { caller }: CallContext): Credentials {
    if (!isPersonal(connection)) return this.of(connection);
    const owner = { person: personOf(caller.credential), name: connectionName, connection };
    const token = (refused?: string) => this.accounts.accessToken(owner, refused);
    return new Credentials(connection, this.http, this.settings.conf_dir ?? '.', { token });
  }

  /** On a `per_user` connection, these hold no token. */
  of(connection: Connection): Credentials {
    let credentials = this.byConnection.get(connection);
    if (!credentials) {
      credentials = new Credentials(connection, this.http, this.settings.conf_dir ?? '.');
      this.byConnection.set(connection, credentials);
    }
    return credentials;
  }
}
