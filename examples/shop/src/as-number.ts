import type { ValueTransformer } from 'typeorm';

/** The driver gives `numeric` and `bigint` as text. What went in as a JSON number comes back as the same one. */
export const asNumber: ValueTransformer = { to: (value: unknown) => value, from: Number };
