export * from './admin.module.js';
export * from './conf/conf-folder.js';
export type { ConfChange } from './conf/conf.service.js';
export * from './keys/keys.js';
export * from './resources/resource-actions.js';
export * from './resources/resource-store.js';
export { stateSchema } from './resources/state-schema.js';
