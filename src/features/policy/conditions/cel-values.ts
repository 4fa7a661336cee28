import { compareNumbers, ExactNumber } from '../../../core/kernel/index.js';

/** A value as CEL reads it. An object becomes a `Map`, because a key like `constructor` would confuse the library. */
export function celValue(value: unknown): unknown {
  if (typeof value !== 'object' || value === null || value instanceof Date) return value;
  if (value instanceof ExactNumber) return celNumber(value);
  if (Array.isArray(value)) return value.map(celValue);
  const map = new Map<string, unknown>();
  for (const key of Object.keys(value)) {
    const part = (value as Record<string, unknown>)[key];
    if (part !== undefined) map.set(key, celValue(part));
  }
  return map;
}

/** A long whole number stays exact. Any other is put on its own side of the nearest double: 100.00…01 is over 100. */
export function celNumber(value: number | ExactNumber): number | bigint {
  if (typeof value === 'number') return value;
  const [, whole] = /^(-?\d{1,100})(?:\.0+)?$/.exec(value.digits) ?? [];
  if (whole !== undefined) return BigInt(whole);
  const nearest = Number(value.digits);
  if (!Number.isFinite(nearest)) return nearest;
  const step = Math.max(Math.abs(nearest) * Number.EPSILON, Number.MIN_VALUE);
  return nearest + Math.sign(compareNumbers(value, nearest)) * step;
}
