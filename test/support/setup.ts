import 'reflect-metadata';
import { setFlagsFromString } from 'node:v8';

// V8 would spend two seconds optimising the embedded database's start-up code, for each of the many that tests start.
setFlagsFromString('--wasm-tiering-budget=200000000');
