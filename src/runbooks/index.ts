export * from './runbooks.module.js';
