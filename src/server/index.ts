export * from './data-source-for.js';
export * from './load-plugins.js';
export * from './start-server.js';
