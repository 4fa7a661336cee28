const { dirname, join, resolve, sep } = require('node:path');
const { default: Runtime } = require('jest-runtime');

const SOURCE = join(__dirname, '../../../src', sep);
let shared;

/**
 * Loading Nest, TypeORM and src takes longer than most spec files do, so each worker loads them once. Spec files and
 * their helpers are loaded afresh as usual, and spies are restored between files. `jest.mock` cannot reach into src.
 */
module.exports = class SharingRuntime extends Runtime {
  constructor(...args) {
    super(...args);
    shared ??= new Runtime(...args);
  }

  requireModuleOrMock(from, name) {
    const isShared = name.startsWith('.') ? resolve(dirname(from), name).startsWith(SOURCE) : name !== '@jest/globals';
    return isShared ? shared.requireModuleOrMock(from, name) : super.requireModuleOrMock(from, name);
  }

  /** Jest asks once, before the spec file is loaded, so this is a live view. */
  getSourceMaps() {
    const own = super.getSourceMaps();
    const get = (file) => own.get(file) ?? shared.getSourceMaps().get(file);
    return { get, [Symbol.iterator]: () => own.entries() };
  }
};
