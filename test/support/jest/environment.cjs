const { TestEnvironment } = require('jest-environment-node');

let sandbox;

/** One sandbox for all the spec files of a worker, so that the modules which runtime.cjs keeps stay usable. */
module.exports = class SharedEnvironment extends TestEnvironment {
  constructor(config, context) {
    if (sandbox) return sandbox;
    super(config, context);
    sandbox = this;
  }

  async teardown() {
    const { env } = this.global.process;
    for (const name of Object.keys(env)) delete env[name];
    Object.assign(env, process.env);
    // jest-circus keeps its listeners here, and those of this file would report the tests of the next.
    delete this.global[Symbol.for('EVENT_HANDLERS')];
  }
};
