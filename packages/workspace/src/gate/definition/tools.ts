import { posix } from 'node:path';
import { isAtOrBelow, type Reach } from './reach.ts';

interface Tool {
  /** Matches the end of the path of a file that holds nothing but its configuration. */
  files?: RegExp;
  /** The tools that it runs, or may. */
  runs?: string[];
}

const PYTHON_CHECKS = ['pytest', 'coverage', 'ruff', 'mypy', 'flake8', 'pylint', 'black', 'isort'];
const usual = (name: string): RegExp => new RegExp(`/(${name}\\.config\\.[\\w.]+|\\.${name}(rc(\\.\\w+)?|ignore))$`);

export const TOOLS = new Map<string, Tool>(
  Object.entries({
    npm: { files: /\/\.npmrc$/ },
    pnpm: { files: /\/\.pnpmfile\.cjs$/, runs: ['npm'] },
    yarn: { files: /\/\.yarnrc(\.yml)?$/, runs: ['npm'] },
    bun: { files: /\/bunfig\.toml$/ },
    deno: { files: /\/deno\.jsonc?$/ },
    // What the members that were not read are likely to run, with configuration shared at the root.
    workspaces: { runs: ['npm', 'jest', 'vitest', 'mocha', 'tsc', 'eslint', 'biome'] },
    turbo: { files: /\/turbo\.jsonc?$/ },
    nx: { files: /\/(nx|project)\.json$/ },
    lerna: { files: /\/lerna\.json$/ },
    ...Object.fromEntries(
      ['jest', 'mocha', 'ava', 'c8', 'nyc', 'eslint', 'prettier', 'stylelint', 'oxlint', 'playwright', 'cypress'].map(
        (name) => [name, { files: usual(name) }],
      ),
    ),
    'react-scripts': { runs: ['jest'] },
    vitest: { files: /\/vite(st)?\.(config|workspace)\.[\w.]+$/ },
    tsc: { files: /\/tsconfig[\w.-]*\.json$/ },
    'vue-tsc': { runs: ['tsc'] },
    biome: { files: /\/biome\.jsonc?$/ },
    pytest: { files: /\/\.?pytest\.(ini|toml)$/, runs: ['coverage'] },
    unittest: {},
    coverage: { files: /\/\.coveragerc$/ },
    ruff: { files: /\/\.?ruff\.toml$/ },
    mypy: { files: /\/\.?mypy\.ini$/ },
    pyright: { files: /\/pyrightconfig\.json$/ },
    flake8: { files: /\/\.flake8$/ },
    pylint: { files: /\/\.?pylintrc$/ },
    black: {},
    isort: { files: /\/\.isort\.cfg$/ },
    tox: { files: /\/tox\.(ini|toml)$/, runs: PYTHON_CHECKS },
    nox: { files: /\/noxfile\.py$/, runs: PYTHON_CHECKS },
    hatch: { files: /\/hatch\.toml$/, runs: PYTHON_CHECKS },
    pdm: { runs: PYTHON_CHECKS },
    poe: { runs: PYTHON_CHECKS },
    'pre-commit': { files: /\/\.pre-commit-config\.yaml$/, runs: PYTHON_CHECKS },
    cargo: { files: /\/(\.cargo\/config(\.toml)?|\.config\/nextest\.toml|\.?(clippy|rustfmt)\.toml)$/ },
    go: { files: /\/go\.work$/ },
    'golangci-lint': { files: /\/\.golangci\.\w+$/ },
    mvn: { files: /\/\.mvn\/.+$/ },
    mvnw: { runs: ['mvn'] },
    gradle: {},
    gradlew: { runs: ['gradle'] },
    rspec: { files: /\/\.rspec$/ },
    rubocop: { files: /\/\.rubocop\.yml$/ },
    phpunit: { files: /\/phpunit\.xml(\.dist)?$/ },
  }),
);

const SAMPLES = /\/(_*fixtures?_*|testdata|templates?|node_modules)\//;
const PACKAGE_MARKERS = ['package.json', 'Cargo.toml', 'pom.xml', 'build.gradle', 'build.gradle.kts', 'go.mod'];

export function useTool(name: string, dir: string, reach: Reach, looksBelow = true): void {
  const tool = TOOLS.get(name);
  if (!tool) return;
  reach.tools.push({ name, dir, looksBelow });
  for (const other of tool.runs ?? []) useTool(other, dir, reach, looksBelow);
}

/** The tools that would read this file. Samples and new packages were no part of the gate, and need their settings. */
export function toolsOver(file: string, reach: Reach): Set<string> {
  const home = posix.dirname(file).replace(/\/\.(cargo|config|mvn)(\/.*)?$/, '');
  const isNewPackage = PACKAGE_MARKERS.some((name) => reach.changed.get(posix.join(home, name))?.isNew);
  const isBelow = (dir: string): boolean =>
    isAtOrBelow(home, dir) && !isNewPackage && !SAMPLES.test(file.slice(dir.length));
  const over = reach.tools.filter(({ dir, looksBelow }) => isAtOrBelow(dir, home) || (looksBelow && isBelow(dir)));
  return new Set(over.map(({ name }) => name));
}

export function isConfiguration(file: string, tools: Set<string>): boolean {
  return [...tools].some((name) => TOOLS.get(name)?.files?.test(file));
}
