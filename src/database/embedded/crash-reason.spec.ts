import { crashReason } from './crash-reason.js';

it.each([
  [{ name: 'ErrnoError', errno: 51 }, 'No space left on device'],
  [{ name: 'ErrnoError', errno: 44 }, 'file system error 44'],
  [Object.assign(new Error('ENOSPC: no space left on device'), { errno: -28 }), 'ENOSPC: no space left on device'],
])('puts %j into words', (thrown, reason) => {
  expect(crashReason(thrown)).toBe(reason);
});
