import { getHeapStatistics } from 'node:v8';

/** A body such as `[{},{},…]` takes some 50 times its size, once parsed and read. Half the heap is for other things. */
const HEAP_FOR_A_BYTE = 100;

/** Bounds the large bodies that are held parsed at once. The others wait in order, as bytes, which take no heap. */
export class HeapRoom {
  private readonly waiting = new Map<() => void, number>();
  private taken = 0;

  constructor(private readonly size = getHeapStatistics().heap_size_limit / HEAP_FOR_A_BYTE) {}

  /** Gives the function that frees the room. The signal ends the wait. */
  take(bytes: number, signal: AbortSignal): Promise<() => void> {
    return new Promise((resolve, reject) => {
      signal.throwIfAborted();
      const leave = () => {
        this.waiting.delete(enter);
        reject(signal.reason as Error);
        this.admit();
      };
      const enter = () => {
        signal.removeEventListener('abort', leave);
        resolve(() => {
          this.taken -= bytes;
          this.admit();
        });
      };
      signal.addEventListener('abort', leave);
      this.waiting.set(enter, bytes);
      this.admit();
    });
  }

  private admit(): void {
    for (const [enter, bytes] of this.waiting) {
      if (this.taken > 0 && this.taken + bytes > this.size) return;
      this.waiting.delete(enter);
      this.taken += bytes;
      enter();
    }
  }
}
