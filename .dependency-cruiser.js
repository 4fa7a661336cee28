/** From the bottom up. A layer imports only those before it. */
const LAYERS = ['kernel', 'schema', 'config', 'database', 'trail', 'telemetry', 'access', 'actions', 'admin', 'http'];
const FEATURES = 'tools|runbooks|records|audit|backup';
const TRANSPORTS = 'http|mcp|rest|console';
const notSpecs = '\\.spec\\.ts$';

const rule = (name, from, to) => ({ name, severity: 'error', from: { pathNot: notSpecs, ...from }, to });

export default {
  forbidden: [
    rule('no-cycles', {}, { circular: true, viaOnly: { dependencyTypesNot: ['type-only'] } }),
    ...LAYERS.map((layer, index) =>
      rule(
        `${layer}-imports-downwards`,
        { path: `^src/${layer}/` },
        { path: '^src/', pathNot: `^src/(${LAYERS.slice(0, index + 1).join('|')})/` },
      ),
    ),
    rule('transports-know-no-feature', { path: `^src/(${TRANSPORTS})/` }, { path: `^src/(${FEATURES}|admin)/` }),
    rule(
      'features-know-no-transport',
      { path: `^src/(${FEATURES})/` },
      { path: `^src/((${TRANSPORTS}|cli|server|testing)/|[^/]+$)` },
    ),
    rule(
      'modules-meet-at-their-index',
      // The command, the file readers that it uses and the worker threads import single files, to start without loading Nest.
      {
        path: '^src/([^/]+)/',
        pathNot: [
          notSpecs,
          '^src/cli/',
          '^src/tools/jsonl/',
          '^src/audit/verifier/',
          '^src/trail/envelope\\.ts$',
          '/(file-reference|line-page|workspace\\.errors)\\.ts$',
          'worker\\.ts$',
        ],
      },
      { path: '^src/[^/]+/', pathNot: ['^src/$1/', '^src/[^/]+/index\\.ts$'] },
    ),
    rule('examples-use-the-public-api', { path: '^examples/' }, { path: '^(src|dist)/', pathNot: '^dist/index\\.' }),
    rule('source-needs-no-dev-package', { path: '^src/' }, { dependencyTypes: ['npm-dev'], pathNot: '/@types/' }),
  ],
  options: {
    doNotFollow: { path: 'node_modules|^dist/' },
    exclude: { path: '^examples/[^/]+/dist/' },
    tsPreCompilationDeps: true,
    enhancedResolveOptions: { exportsFields: ['exports'], conditionNames: ['import', 'node', 'default'] },
  },
};
