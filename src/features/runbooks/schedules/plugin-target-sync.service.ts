import { Injectable, type OnModuleInit } from '@nestjs/common';
import { Log } from '../../../core/config/index.js';
import { JobScheduler, type RepeatingTask, type Session } from '../../../core/database/index.js';
import { TargetResolverRegistry } from '../targets/target-resolver.js';
import { TargetsService } from '../targets/targets.service.js';
import { ScheduleStore } from './schedule.store.js';

const INTERVAL_MS = 5 * 60_000;

const TIMED_RECIPES = `
  SELECT name, spec -> 'schedule' IS NOT NULL AS scheduled FROM recipes
  WHERE spec -> 'schedule' IS NOT NULL OR spec ->> 'run_policy' = 'once_per_calendar_day'`;

interface Tracked {
  readonly target_id: string;
  readonly name: string;
  readonly recipe_uuid: string;
}

/** Follows the targets of plugins, which come and go without telling Purser. */
@Injectable()
export class PluginTargetSync implements OnModuleInit {
  private job?: RepeatingTask;
  private readonly warned = new Set<string>();

  constructor(
    private readonly jobs: JobScheduler,
    private readonly resolvers: TargetResolverRegistry,
    private readonly targets: TargetsService,
    private readonly schedules: ScheduleStore,
    private readonly log: Log,
  ) {}

  onModuleInit(): void {
    if (this.resolvers.all().length > 0)
      this.job = this.jobs.every('plugin-targets', INTERVAL_MS, (db, signal) => this.sync(db, signal));
  }

  wake(): void {
    this.job?.wake();
  }

  /** Whether the target is still as it was tracked. If not, its row is corrected. */
  async confirm(db: Session, { target_id, name, recipe_uuid }: Tracked): Promise<boolean> {
    try {
      // In a savepoint, so that one failing resolver does not stop the other schedules.
      return await db.transaction(async () => {
        const target = await this.targets.find(db, name);
        if (target?.id !== target_id) await this.schedules.forget(db, target_id);
        else if (target.recipe.id !== recipe_uuid) await this.schedules.track(db, target);
        else return true;
        return false;
      });
    } catch (error) {
      return this.assumeExists(name, error);
    }
  }

  /** Nobody can finish a run whose target is gone, so it is watched no longer. */
  async keepsWatching(db: Session, run: { id: string; target: string | null; target_id: string }): Promise<boolean> {
    const exists = async () => (await this.targets.presentName(db, run.target ?? '', run.target_id)) !== undefined;
    if (await db.transaction(exists).catch((error: unknown) => this.assumeExists(run.target, error))) return true;
    await db.execute('UPDATE runs SET stuck = false, stuck_at = NULL WHERE id = $1', [run.id]);
    return false;
  }

  private assumeExists(target: string | null, err: unknown): true {
    this.log.error('A resolver fails, so its target is taken to exist.', { target, err });
    return true;
  }

  private async sync(db: Session, signal: AbortSignal): Promise<void> {
    const recipes = await db.query<{ name: string; scheduled: boolean }>(TIMED_RECIPES);
    if (recipes.length === 0) return;
    const rows = await db.query<Tracked>(
      "SELECT target_id, name, recipe_uuid FROM target_schedules WHERE target_id LIKE '%:%'",
    );
    const tracked = new Map(rows.map((row) => [row.target_id, row]));
    for (const resolver of this.resolvers.all()) {
      const { type } = resolver;
      if (!resolver.list && recipes.some(({ scheduled }) => scheduled) && !this.warned.has(type)) {
        this.warned.add(type);
        this.log.warn('A resolver has no list method, so a schedule reaches its targets only at their first run.', {
          type,
        });
      }
      // One failing resolver or target must not hide those after it.
      const report = (err: unknown) => {
        this.log.error('A resolver fails, so a target may miss its schedule.', { type, err });
      };
      for (const id of (await (async () => resolver.list?.(db))().catch(report)) ?? []) {
        signal.throwIfAborted();
        await this.follow(db, `${type}:${id}`, tracked).catch(report);
      }
    }
  }

  private async follow(db: Session, name: string, tracked: ReadonlyMap<string, Tracked>): Promise<void> {
    const target = await this.targets.find(db, name);
    const row = target && tracked.get(target.id);
    if (target && (row?.name !== target.name || row.recipe_uuid !== target.recipe.id))
      await db.transaction(() => this.schedules.track(db, target));
  }
}
