/** V8 would spend two seconds optimising the embedded database's start-up code, for each of the many that tests start. */
export const QUICK_WASM = '--wasm-tiering-budget=2000000000';
