import { setImmediate as settle } from 'node:timers/promises';
import { HeapRoom } from './heap-room.js';

it('admits what fits in order, a larger body alone, and passes over one that has left', async () => {
  const [room, leaving, inside] = [new HeapRoom(10), new AbortController(), new Map()];
  const enter = (name, bytes, signal = new AbortController().signal) =>
    room.take(bytes, signal).then((free) => inside.set(name, free));
  const leave = async (...names) => {
    for (const name of names) inside.get(name)();
    for (const name of names) inside.delete(name);
    await settle();
    return [...inside.keys()];
  };
  void enter('first', 6);
  const left = enter('leaving', 6, leaving.signal).catch((reason) => reason);
  for (const [name, bytes] of Object.entries({ fits: 4, huge: 50, last: 1 })) void enter(name, bytes);

  expect(await leave()).toEqual(['first']);
  leaving.abort('gone');
  expect([await left, await leave()]).toEqual(['gone', ['first', 'fits']]);
  expect(await leave('first', 'fits')).toEqual(['huge']);
  expect(await leave('huge')).toEqual(['last']);
});
