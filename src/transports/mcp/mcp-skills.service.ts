import { readFileSync } from 'node:fs';
import { INTERNAL_ERROR, INVALID_PARAMS, ProtocolError } from '@modelcontextprotocol/server';
import { skillEntry, type Skill } from '@modelcontextprotocol/server/ext/skills';
import { Injectable } from '@nestjs/common';
import type { Credential, Profile } from '../../core/access/index.js';
import {
  ActionRegistry,
  Dispatcher,
  hasRequiredScopes,
  type ActionDefinition,
  type CallOrigin,
  type Reply,
} from '../../core/actions/index.js';
import { packageFile, type JsonObject } from '../../core/kernel/index.js';
import { SKILL_ACTIONS, type SkillDocument } from '../../core/ports/index.js';
import type { HttpExchange } from '../http/index.js';
import { SKILL } from './server-identity.js';

const RUNBOOK_URI = /^skill:\/\/runbooks\/([\w-]+)\/[a-z0-9-]+\/SKILL\.md$/;
/** The index of a profile, and the cursor within its targets. */
const CURSOR = /^(\d{1,3})\.([\w-]*)$/;

interface SkillFile {
  readonly uri: string;
  readonly name: string;
  readonly description: string;
  readonly text: string;
}

/** Gives each request the skills of its caller: Purser's own, and each runbook that it may read. */
@Injectable()
export class McpSkillsService {
  constructor(
    private readonly registry: ActionRegistry,
    private readonly dispatcher: Dispatcher,
  ) {}

  of(exchange: HttpExchange, credential: Credential): CallerSkills {
    const origin = { transport: 'mcp', ...exchange.client, span: exchange.span } as const;
    return new CallerSkills(this.registry, this.dispatcher, credential, origin);
  }
}

/** Its methods are those of the SDK's `SkillSource`, and those of the two resource requests. */
class CallerSkills {
  constructor(
    private readonly registry: ActionRegistry,
    private readonly dispatcher: Dispatcher,
    private readonly credential: Credential,
    private readonly origin: CallOrigin,
  ) {}

  async list({ cursor }: { cursor?: string }) {
    const { files, nextCursor } = await this.page(cursor);
    return { skills: await Promise.all(files.map(entryOf)), nextCursor };
  }

  async get(uri: string): Promise<Skill | undefined> {
    const file = await this.find(uri);
    return file && entryOf(file);
  }

  async read(uri: string) {
    const file = await this.find(uri);
    return file && { uri, mimeType: SKILL.mimeType, text: file.text };
  }

  async resources(cursor?: string) {
    const { files, nextCursor } = await this.page(cursor);
    return {
      resources: files.map(({ uri, name, description }) => ({ uri, name, description, mimeType: SKILL.mimeType })),
      nextCursor,
    };
  }

  /** Goes through the caller's profiles one by one. A target that two of them hold is listed under the first. */
  private async page(cursor?: string): Promise<{ files: SkillFile[]; nextCursor?: string }> {
    const [, position, inner] = CURSOR.exec(cursor ?? '0.') ?? [];
    if (position === undefined) throw new ProtocolError(INVALID_PARAMS, 'Invalid cursor');
    const own = cursor === undefined ? [ownSkill()] : [];
    const { action, readers } = this.open(SKILL_ACTIONS.list);
    const index = Number(position);
    const profile = readers[index];
    if (!action || !profile) return { files: own };

    const page = await this.ask<{ skills: SkillDocument[]; next_cursor?: string }>(
      action,
      profile,
      inner ? { cursor: inner } : {},
    );
    const isNew = ({ target }: SkillDocument) =>
      !readers.slice(0, index).some((earlier) => earlier.coversTarget(target));
    const nextProfile = readers[index + 1] && `${index + 1}.`;
    return {
      files: [...own, ...(page?.skills ?? []).filter(isNew).map(fileOf)],
      nextCursor: page?.next_cursor === undefined ? nextProfile : `${index}.${page.next_cursor}`,
    };
  }

  private async find(uri: string): Promise<SkillFile | undefined> {
    if (uri === SKILL.uri) return ownSkill();
    const target = Buffer.from(RUNBOOK_URI.exec(uri)?.[1] ?? '', 'base64url').toString();
    const { action, readers } = this.open(SKILL_ACTIONS.get);
    const profile = readers.find((reader) => reader.coversTarget(target)) ?? readers[0];
    const skill =
      target !== '' && action && profile ? await this.ask<SkillDocument>(action, profile, { target }) : undefined;
    const file = skill && fileOf(skill);
    return file?.uri === uri ? file : undefined;
  }

  /** The action is absent if a plugin has taken its place. */
  private open(id: string) {
    const action = this.registry.all().find((one) => one.id === id && one.overridableByPlugins);
    return {
      action,
      readers: this.credential.profiles.filter((profile) => action && hasRequiredScopes(action, profile)),
    };
  }

  /** It is an ordinary call, so that rate limits, guards and the trail's refusals apply. */
  private async ask<Fields>(action: ActionDefinition, profile: Profile, args: JsonObject): Promise<Fields | undefined> {
    const { credential, origin } = this;
    const reply = (await this.dispatcher.dispatch({
      credential,
      origin,
      action,
      sent: { ...args, agent_profile: profile.name },
    })) as Reply;
    if (reply.ok) return reply as Fields;
    if (['target_not_found', 'forbidden'].includes(reply.error)) return undefined;
    throw new ProtocolError(reply.error === 'invalid_arguments' ? INVALID_PARAMS : INTERNAL_ERROR, reply.error, reply);
  }
}

function ownSkill(): SkillFile {
  return { ...SKILL, text: readFileSync(packageFile('skills/purser/SKILL.md'), 'utf8') };
}

/** A skill's folder must have the skill's name, and two targets can share a name. So its parent names the target. */
function fileOf({ target, name, description, text }: SkillDocument): SkillFile {
  return {
    uri: `skill://runbooks/${Buffer.from(target).toString('base64url')}/${name}/SKILL.md`,
    name,
    description,
    text,
  };
}

function entryOf({ uri, text }: SkillFile): Promise<Skill> {
  return skillEntry(uri.slice('skill://'.length, -'/SKILL.md'.length), { 'SKILL.md': text });
}
