// The layers of src/, top first. A part imports only from layers below its own.
const LAYERS = [
  ['bin.ts', 'index.ts'],
  ['cli/', 'library.ts'],
  ['http/'],
  ['mcp/', 'sdk/'],
  ['runtime.ts'],
  ['engine.ts'],
  ['shake/'],
  ['capsule/', 'spaces/'],
  ['testing/', 'relay/', 'stack/'],
  ['actions/'],
  ['browser/'],
  ['policy/'],
];
// The bottom layer, whose parts may also import each other.
const GROUND = ['async/', 'config.ts', 'errors.ts', 'files.ts', 'files/', 'package.ts', 'protocol/', 'user/'];
// Code that runs in a browser, and the code it shares with Node.
const IN_BROWSER = ['page/', 'extension/', 'viewer/'];
const SHARED = ['async/', 'protocol/', 'policy/'];
// Everything else asks a tab for what it needs in our own terms. tests/layers.test.ts checks what imports cannot show.
const SPEAKS_CDP = ['browser/', 'capsule/', 'extension/'];
const anyOf = (parts) => `^src/(${parts.join('|').replaceAll('.', '\\.')})`;
const rule = (name, from, to) => ({ name, severity: 'error', from, to });
const importsOnly = (part, allowed) =>
  rule(
    `layer-${part.replace(/\/|\.ts/, '')}`,
    { path: anyOf([part]) },
    { path: '^src/', pathNot: anyOf([part, ...allowed]) },
  );

module.exports = {
  forbidden: [
    ...LAYERS.flatMap((layer, index) =>
      layer.map((part) => importsOnly(part, [...LAYERS.slice(index + 1).flat(), ...GROUND])),
    ),
    ...GROUND.map((part) => importsOnly(part, GROUND)),
    ...IN_BROWSER.map((part) => importsOnly(part, SHARED)),
    rule('not-in-a-layer', { path: '^src/', pathNot: anyOf([...LAYERS.flat(), ...GROUND, ...IN_BROWSER]) }, {}),
    rule('no-cdp', { pathNot: anyOf(SPEAKS_CDP) }, { path: '^src/browser/cdp\\.ts|devtools-protocol' }),
    rule('no-node-in-browser', { path: anyOf(IN_BROWSER) }, { dependencyTypes: ['core'] }),
    rule('no-runtime-cycles', {}, { circular: true, viaOnly: { dependencyTypesNot: ['type-only'] } }),
    rule('no-unresolved', {}, { couldNotResolve: true, dependencyTypesNot: ['type-only'] }),
  ],
  options: {
    doNotFollow: { path: 'node_modules' },
    tsPreCompilationDeps: true,
    enhancedResolveOptions: {
      exportsFields: ['exports'],
      conditionNames: ['import', 'require', 'node', 'default'],
      mainFields: ['main', 'types'],
    },
  },
};
