export * from './key-file.js';
export * from './keyring.js';
export * from './limits.js';
export * from './load-settings.js';
export * from './log.js';
export * from './settings.js';
export * from './text-file.js';
export * from './yaml-file.js';
