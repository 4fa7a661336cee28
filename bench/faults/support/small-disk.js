import { execFileSync } from 'node:child_process';
import { mkdirSync, rmSync, statfsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const MB = 1024 * 1024;

/** Mounts a tmpfs on a new folder, until the scenario ends. */
export function mountSmallDisk({ defer }, folder, sizeMb) {
  mkdirSync(folder, { recursive: true });
  try {
    execFileSync('mount', ['-t', 'tmpfs', '-o', `size=${sizeMb}m`, 'tmpfs', folder], { stdio: 'pipe' });
  } catch (error) {
    throw new Error(`This needs Linux, and the right to mount a tmpfs: root, with CAP_SYS_ADMIN. ${error.message}`, {
      cause: error,
    });
  }
  defer(() => execFileSync('umount', [folder]));

  const ballast = join(folder, 'ballast');
  return {
    folder,
    fill(leaveMb = 0) {
      const { bavail, bsize } = statfsSync(folder);
      try {
        writeFileSync(ballast, Buffer.alloc(Math.max(bavail * bsize - leaveMb * MB, 0)), { flag: 'a' });
      } catch (error) {
        // The load has taken some of the room meanwhile.
        if (error.code !== 'ENOSPC') throw error;
      }
    },
    makeRoom: () => rmSync(ballast),
  };
}
