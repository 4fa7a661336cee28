// What earlier calls have shown, so that later ones can name things that exist.

const KEPT = 12;

/** Fields that name a thing, by the field that replies give it in. The first that a call has leads its other choices. */
const SOURCES = {
  run_id: 'run_id',
  item_id: 'item_id',
  correction_id: 'correction_id',
  relation: 'relation',
  ...{
    sr_id: 'sr_id',
    sr_ids: 'sr_id',
    adjusts: 'sr_id',
    retry_of: 'run_id',
    call_id: 'call_id',
    event_id: 'event_id',
  },
  ...{ target: 'targets', recipe_id: 'recipes', profiles: 'profiles', approval_id: 'approval_id', ref: 'ref' },
  ...{
    lane: 'lanes',
    lanes: 'lanes',
    assign_lane: 'lanes',
    home_lane: 'lanes',
    path: 'path',
    file: 'path',
    inputs: 'path',
  },
  ...{ sku: 'sku', element: 'sku', expected_revision: 'revision' },
};

/** `name`, `id` and `cursor` mean something else in each operation. */
function sourceOf(field, { id }) {
  const [family] = id.split('_');
  if (field === 'cursor') return `${id} cursor`;
  if (field === 'name') return family;
  if (field === 'id')
    return { approvals: 'approval_id', keys: 'key_id' }[family] ?? (family === 'runbook' && 'item_id');
  return Object.hasOwn(SOURCES, field) && SOURCES[field];
}

export class Memory {
  /** For each source, the latest scenes that have it. A scene is all that one call named, and so belongs together. */
  #scenes = new Map();

  constructor(dice) {
    this.dice = dice;
  }

  note(operation, args, reply) {
    // The keys in that list are the callers' own, and must not be revoked.
    if (operation.id === 'keys_list') return;
    const scene = new Map();
    const visit = (value, field) => {
      if (Array.isArray(value)) return value.slice(0, KEPT).forEach((item) => visit(item, field));
      if (typeof value === 'object' && value !== null)
        return Object.entries(value).forEach(([key, item]) => visit(item, key));
      const source = field === 'revision' ? field : sourceOf(field.replace(/^next_/, ''), operation);
      if (source && typeof value === 'string') scene.set(source, [...(scene.get(source) ?? []), value]);
    };
    visit({ ...args, expected_revision: undefined, cursor: undefined }, '');
    visit(reply, '');
    // What was deleted is no use to later calls, and an old revision little.
    if (/_(delete|purge|revoke|retract)$/.test(operation.id) && this.dice.chance(0.9)) return;
    if (scene.has('revision')) scene.get('revision').splice(1);
    for (const source of scene.keys())
      this.#scenes.set(source, [...(this.#scenes.get(source) ?? []), scene].slice(-KEPT));
  }

  /** Gives the function that recalls a value for each field of one call. */
  recallFor(operation, fields) {
    const lead = Object.keys(SOURCES).find((field) => fields.includes(field));
    const sceneWith = (source) => this.dice.pick(this.#scenes.get(source)?.slice(this.dice.chance(0.7) ? -2 : 0) ?? []);
    const scene = sceneWith(sourceOf(lead ?? 'name', operation));
    return (field) => {
      const source = sourceOf(field, operation);
      return this.dice.pick(scene?.get(source) ?? sceneWith(source)?.get(source) ?? []);
    };
  }
}
