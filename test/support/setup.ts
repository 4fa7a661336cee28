import 'reflect-metadata';
import { setFlagsFromString } from 'node:v8';
import { QUICK_WASM } from './v8-flags.js';

setFlagsFromString(QUICK_WASM);
