/** In milliseconds, by the variable that changes each. The names are Claude Code's. */
const USUAL = { MCP_TIMEOUT: 30_000, MCP_TOOL_TIMEOUT: 600_000 };
const LONGEST_TIMER_MS = 2 ** 31 - 1;

export interface Limit {
  ms: number;
  /** What to say when it has passed. */
  excuse: string;
}

export function limitOf(variable: keyof typeof USUAL, env: NodeJS.ProcessEnv): Limit {
  const given = Math.floor(Number(env[variable]));
  const ms = given > 0 ? Math.min(given, LONGEST_TIMER_MS) : USUAL[variable];
  return { ms, excuse: `No answer in ${ms / 1000} s. ${variable} sets that limit, in milliseconds.` };
}
