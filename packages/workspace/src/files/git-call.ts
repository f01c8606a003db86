const SETTINGS = [
  'core.fsmonitor=false',
  'core.hooksPath=/dev/null',
  'core.quotePath=false',
  'color.status=false',
  'diff.autoRefreshIndex=false',
  'log.showSignature=false',
  'safe.bareRepository=explicit',
  'status.relativePaths=true',
];

/** Arguments and an environment with which git refreshes no index and starts no hook, monitor or pager. */
export function gitCall(args: string[]): { args: string[]; env: NodeJS.ProcessEnv } {
  // Run from a git hook, Cadre inherits variables that point at another repository or index.
  const inherited = Object.entries(process.env).filter(([name]) => !/^GIT_(?!CONFIG_|EXEC_PATH)/.test(name));
  return {
    args: ['--no-pager', '--no-optional-locks', ...SETTINGS.flatMap((setting) => ['-c', setting]), ...args],
    env: Object.fromEntries(inherited),
  };
}
