import { type McpServerConfig, messageOf } from '@cadre/protocol';
import type { McpConnection } from './mcp-connection.ts';
import type { ToolDefinition } from './tool.ts';

const RETRY_AFTER_MS = 60_000;

/** The connections to MCP servers, each shared by all the agents of a project. */
export class McpServers {
  readonly #environment: () => Record<string, string>;
  readonly #connections = new Map<string, Promise<McpConnection>>();

  constructor(environment: () => Record<string, string>) {
    this.#environment = environment;
  }

  async toolsOf(
    servers: [string, McpServerConfig][],
    project: string,
    note: (problem: string) => void,
  ): Promise<ToolDefinition[]> {
    const lists = servers.map(async ([name, config]) => {
      try {
        return (await this.#connect(name, config, project)).tools;
      } catch (error) {
        note(`mcp-server-unavailable: ${name}: ${messageOf(error)}`);
        return [];
      }
    });
    return (await Promise.all(lists)).flat();
  }

  async close(): Promise<void> {
    await Promise.allSettled(
      [...this.#connections.values()].map(async (connection) => (await connection).client.close()),
    );
  }

  #connect(name: string, config: McpServerConfig, project: string): Promise<McpConnection> {
    const key = JSON.stringify([project, name, config]);
    const known = this.#connections.get(key);
    if (known) return known;
    const forget = (): void => void (this.#connections.get(key) === connection && this.#connections.delete(key));
    const current = (): Promise<McpConnection> => this.#connect(name, config, project);
    const connection = import('./mcp-connection.ts').then(({ connect }) =>
      connect({ name, config, cwd: project, env: this.#environment(), onClose: forget, current }),
    );
    // The failure is remembered for a while, so that a dead server does not slow every run.
    connection.catch(() => setTimeout(forget, RETRY_AFTER_MS).unref());
    this.#connections.set(key, connection);
    return connection;
  }
}
