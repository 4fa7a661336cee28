const { TestEnvironment } = require('jest-environment-node');

/** The globals in which jest-circus keeps one file's listeners, `jest.setTimeout` and `jest.retryTimes`. */
const FILE_STATE = ['EVENT_HANDLERS', 'TEST_TIMEOUT_SYMBOL', 'RETRY_TIMES'];

/** One sandbox for all the spec files of a worker, so that the modules which runtime.cjs keeps stay usable. */
module.exports = class SharedEnvironment extends TestEnvironment {
  static #only;

  constructor(config, context) {
    if (SharedEnvironment.#only) return SharedEnvironment.#only;
    super(config, context);
    SharedEnvironment.#only = this;
  }

  async teardown() {
    const { env } = this.global.process;
    for (const name of Object.keys(env)) delete env[name];
    Object.assign(env, process.env);
    for (const name of FILE_STATE) delete this.global[Symbol.for(name)];
  }
};
