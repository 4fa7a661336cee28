import { defineErrors, defineEvents } from 'purser';

export const FreezeErrors = defineErrors({
  unit_frozen: { status: 423, summary: 'The unit is frozen. `reason` says why.' },
});

export const FreezeEvents = defineEvents({
  freeze_declared: 'A unit was frozen.',
  freeze_lifted: 'A freeze was lifted.',
});
