export * from './admin.module.js';
export * from './keys/keys.js';
export * from './resources/resource-actions.js';
export * from './resources/resource-store.js';
