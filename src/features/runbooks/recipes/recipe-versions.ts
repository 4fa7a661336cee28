import type { Session } from '../../../core/database/index.js';
import type { RecipeEntity, StoredRecipe } from './recipe.entity.js';

/** Versions are kept by name, and outlive their recipe, because runs and receipts refer to them. */
export interface RecipeVersion {
  readonly name: string;
  readonly version: number;
  readonly digest: string;
  readonly spec: StoredRecipe;
  readonly created_at: Date;
}

export async function nextVersion(db: Session, name: string): Promise<number> {
  const sql = 'SELECT max(version) AS last FROM recipe_versions WHERE name = $1';
  return ((await db.first<{ last: number | null }>(sql, [name]))?.last ?? 0) + 1;
}

export async function saveVersion(db: Session, { name, version, digest, spec, updated_at }: RecipeEntity) {
  const values = [name, version, digest, JSON.stringify(spec), updated_at];
  await db.execute('INSERT INTO recipe_versions VALUES ($1, $2, $3, $4, $5)', values);
}

/** A run from before recipes had versions has no `version`. Its recipe is found only if a version has its digest. */
export function versionOfRun(db: Session, recipe: { id: string; digest: string; version?: number }) {
  return db.first<RecipeVersion>(
    `SELECT * FROM recipe_versions WHERE name = $1 AND digest = $2 AND version = coalesce($3, version)
     ORDER BY version LIMIT 1`,
    [recipe.id, recipe.digest, recipe.version ?? null],
  );
}
