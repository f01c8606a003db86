import type { Server, SignIn } from '@cadre/mcp';
import { CadreError, type McpOrigin, type McpServerEdit, type McpServerSummary } from '@cadre/protocol';
import { locateIfGiven } from '../host/locate.ts';
import type { Services } from '../host/services.ts';
import { isTrusted, notTrusted } from '../requests/trust.ts';
import { restoredTarget, shownTarget, withoutSecretsOf } from './mcp-target.ts';

type Entry = McpOrigin & { server: Server; needsTrust: boolean };

/** The MCP servers that apply in a folder, or with none those of the home alone. */
export class McpSetup {
  readonly #services: Services;

  constructor(services: Services) {
    this.#services = services;
  }

  /** Starts none. */
  async list(cwd?: string): Promise<McpServerSummary[]> {
    return (await this.#entries(cwd)).map((entry) => this.#summaryOf(entry));
  }

  /** As `list`, once each that is trusted has started or failed to. */
  async check(cwd?: string): Promise<McpServerSummary[]> {
    const trusted = (await this.#entries(cwd)).filter(({ needsTrust }) => !needsTrust);
    await Promise.allSettled(trusted.map(({ server }) => this.#services.mcp.connect(server)));
    return this.list(cwd);
  }

  add(name: string, edit: McpServerEdit): void {
    this.#services.settingsFiles.addMcpServer(name, edit);
  }

  /** A sign-in ends with the address that it was for. */
  async edit(name: string, edit: McpServerEdit): Promise<void> {
    const { settingsFiles, mcp } = this.#services;
    const written = settingsFiles.mcpServer(name);
    const { server } = await this.#entry(name);
    const target = restoredTarget(edit.target, written);
    settingsFiles.editMcpServer(name, { ...edit, target });
    await (written.type !== 'stdio' && written.url !== target[0] ? mcp.signOut(server) : mcp.disconnect(name));
  }

  async remove(name: string): Promise<void> {
    const entry = (await this.#entries()).find(({ server }) => server.name === name);
    this.#services.settingsFiles.removeMcpServer(name);
    if (entry) await this.#services.mcp.signOut(entry.server);
  }

  async reconnect(name: string, cwd?: string): Promise<void> {
    await this.#services.mcp.reconnect(await this.#trusted(name, cwd));
  }

  async beginSignIn(name: string, cwd?: string, page?: string): Promise<SignIn> {
    return this.#services.mcp.beginSignIn(await this.#trusted(name, cwd), page);
  }

  finishSignIn(address: string): Promise<void> {
    return this.#services.mcp.finishSignIn(address);
  }

  async signOut(name: string, cwd?: string): Promise<void> {
    await this.#services.mcp.signOut((await this.#entry(name, cwd)).server);
  }

  async #entries(cwd?: string): Promise<Entry[]> {
    const services = this.#services;
    const location = locateIfGiven(services, cwd);
    const settings = services.checkedSettingsAt(location);
    const { mcpServers, mcpOrigins } = settings.config;
    const folder = location?.project ?? services.places.userHome;
    const isUntrusted = location !== undefined && !(await isTrusted(services.store.read, folder, settings));
    return Object.entries(mcpServers).flatMap(([name, config]) => {
      const origin = mcpOrigins[name];
      // The user's own program would run in the project's folder too, whose files may decide what it does.
      const isProjects = config.type === 'stdio' || settings.trust.items.some(({ file }) => file === origin?.file);
      return origin ? { ...origin, server: { name, config, folder }, needsTrust: isUntrusted && isProjects } : [];
    });
  }

  async #entry(name: string, cwd?: string): Promise<Entry> {
    const entry = (await this.#entries(cwd)).find(({ server }) => server.name === name);
    if (entry) return entry;
    throw new CadreError('not-found', `There is no MCP server ${JSON.stringify(name)}.`);
  }

  async #trusted(name: string, cwd?: string): Promise<Server> {
    const { server, needsTrust } = await this.#entry(name, cwd);
    if (needsTrust) throw notTrusted();
    return server;
  }

  #summaryOf({ server, written, file, isInHomeConfig, needsTrust }: Entry): McpServerSummary {
    const { mcp, shell } = this.#services;
    const { tools, problem, ...status } = mcp.statusOf(server);
    const { clientId, callbackPort } = (written.type !== 'stdio' && written.oauth) || {};
    return {
      name: server.name,
      file,
      isEditable: isInHomeConfig,
      type: written.type,
      target: shownTarget(written),
      secretNames: Object.keys(written.type === 'stdio' ? written.env : written.headers),
      oauth: { clientId, callbackPort },
      ...status,
      problem: problem && shell.secrets.mask(withoutSecretsOf(server.config, problem)),
      tools: tools.map(({ inputSchema, ...tool }) => tool),
      ...(needsTrust && { state: 'needs-trust', problem: notTrusted().message, tools: [] }),
    };
  }
}
