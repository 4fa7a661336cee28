import { Injectable, UseGuards } from '@nestjs/common';
import { IsArray, IsBoolean, MaxLength } from 'class-validator';
import { CredentialsService, GrantStore, namesOf, ProfileCache } from '../access/index.js';
import { Action, CallContext, FOR_PEOPLE, PersonGuard } from '../actions/index.js';
import { decodeCursor, Errors, pageOf } from '../kernel/index.js';
import { Batch, Doc, IsId, PageInput } from '../schema/index.js';

class GrantListInput extends PageInput {
  @Doc('Only your own, also if you are an admin.')
  @IsBoolean()
  own: boolean = false;
}

class GrantInput {
  @IsId()
  id!: string;
}

class NamesInput {
  @IsArray()
  @MaxLength(1024, { each: true })
  @Batch()
  principals!: string[];
}

@Injectable()
@UseGuards(PersonGuard)
export class GrantsActions {
  constructor(
    private readonly grants: GrantStore,
    private readonly credentials: CredentialsService,
    private readonly profiles: ProfileCache,
  ) {}

  @Action({
    ...FOR_PEOPLE,
    name: 'grants.list',
    summary: "List the agents that act for you. An admin gets everyone's.",
    effect: 'read',
    route: 'GET /grants',
  })
  async list({ db, caller, replyBytes }: CallContext, { own, limit, cursor }: GrantListInput) {
    const person = caller.profile.isAdmin && !own ? undefined : caller.principal;
    const { byId } = await this.profiles.get(db);
    const views = [];
    for (const grant of await this.grants.page(db, person, decodeCursor(cursor, 'string')?.[0], limit + 1)) {
      const { holder: _holder, profile_id, created_at, expires_at, ...shown } = grant;
      views.push({
        ...shown,
        profile: byId.get(profile_id)?.name ?? null,
        active: (await this.credentials.byReference(db, { grant: grant.id }, { isUse: false })) !== undefined,
        created_at: created_at.toISOString(),
        expires_at: expires_at?.toISOString() ?? null,
      });
    }
    const { items, next_cursor } = pageOf(views, {
      limit,
      replyBytes,
      view: (view) => view,
      position: ({ id }) => [id],
    });
    return { grants: items, next_cursor };
  }

  @Action({
    ...FOR_PEOPLE,
    name: 'grants.revoke',
    summary: "End one of your agents' grants. An admin can end any.",
    effect: 'destructive',
    route: 'DELETE /grants/:id',
  })
  async revoke(call: CallContext, { id }: GrantInput) {
    const { profile, principal } = call.caller;
    if (!(await this.grants.revoke(call, id, 'revoked', profile.isAdmin ? undefined : principal)))
      throw Errors.not_found();
    call.outlastsCaches = true;
    return { id };
  }

  @Action({
    ...FOR_PEOPLE,
    name: 'principals.names',
    summary: 'The names of those principals that have signed in by OIDC, or are connected agents.',
    effect: 'read',
    route: 'POST /principals/names',
  })
  async names({ db }: CallContext, { principals }: NamesInput) {
    return { names: [...(await namesOf(db, principals))].map(([principal, name]) => ({ principal, name })) };
  }
}
