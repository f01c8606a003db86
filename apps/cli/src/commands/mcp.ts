import { once } from 'node:events';
import { CadreError } from '@cadre/protocol';
import { StdioServerTransport, serveStdio } from '@modelcontextprotocol/server/stdio';
import type { Context } from '../installation.ts';
import { createServer } from '../mcp/server.ts';
import { askedToEnd } from '../signals.ts';
import { tell } from '../terminal/output.ts';

export async function mcp({ cadre, version }: Context, { cwd }: { cwd: string }): Promise<void> {
  if (process.env.CADRE_IS_MCP_CLIENT)
    throw new CadreError('invalid-config', 'Cadre does not serve itself. Take this entry out of its MCP servers.');
  const project = cadre.projects.pathOf(cwd);
  if (process.stdin.isTTY)
    tell('This speaks MCP on standard input and output. `cadre mcp --help` shows how to add it to an editor.');
  const server = serveStdio(() => createServer(cadre, project, version), {
    // Its default streams are lost when it is bundled as a script.
    transport: new StdioServerTransport(process.stdin, process.stdout),
    onerror: ({ message }) => tell(message),
  });
  await Promise.race([once(process.stdin, 'end'), askedToEnd()]);
  await server.close();
}
