export * from './records.module.js';
export { Embedder } from './vectors/index.js';
