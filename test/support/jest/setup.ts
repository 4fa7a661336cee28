import 'reflect-metadata';
import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { setFlagsFromString } from 'node:v8';
import { QUICK_WASM } from '../v8-flags.js';

setFlagsFromString(QUICK_WASM);

// While one copy of the embedded database's module lives, V8 gives its compiled code to every thread that loads it.
const pglite = join(dirname(require.resolve('@electric-sql/pglite')), 'pglite.wasm');
globalThis.compiledDatabase ??= new WebAssembly.Module(readFileSync(pglite));
