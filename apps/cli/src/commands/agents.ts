import { usualToolNames } from '@cadre/core';
import type { Context } from '../installation.ts';
import { printJson, printTable, tell } from '../terminal/output.ts';

export async function listAgents({ cadre }: Context, { cwd, json }: { cwd: string; json?: boolean }): Promise<void> {
  for (const warning of cadre.projects.warnings(cwd)) tell(warning, 'yellow');
  const agents = cadre.agents.roster(cwd).map((agent) => {
    const { id, name, tier, role, model, enabled, file } = agent;
    const served = agent.tools?.filter((tool) => tool.startsWith('mcp__')) ?? [];
    return { id, name, tier, role, tools: [...usualToolNames(agent), ...served], model, enabled, file };
  });
  if (json) printJson({ agents });
  else printTable(agents.map(({ id, tier, role, enabled }) => [id, enabled ? tier : `${tier} (disabled)`, role]));
}
