import { Shape } from '../../../core/schema/index.js';
import { outlineOf } from './outline.js';

it.each([{ type: 'text' }, { type: [5] }, { type: 'array', items: { type: 'text' } }, { type: 'string', enum: [] }])(
  'outlines the unsound parameter %j so that it compiles',
  (field) => {
    expect(new Shape(outlineOf({ properties: { field } })).validator()({})).toBe(true);
  },
);
