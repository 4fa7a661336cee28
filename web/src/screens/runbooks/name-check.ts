import { call, hasCode } from '../../api';

/** A PUT would replace what has the name already, which nobody means by “New”. */
export async function assertUnused(op: 'recipes_get' | 'targets_get', name: string): Promise<void> {
  try {
    await call(op, { name });
  } catch (error) {
    if (hasCode(error, 'not_found')) return;
    throw error;
  }
  throw new Error(`The name ${name} is taken.`);
}
