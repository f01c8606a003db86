import { existsSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { CadreError, type Config, type GateResult, type Project, type ResponseOf } from '@cadre/protocol';
import type { ProjectRecord } from '@cadre/store';
import { Files, findCheckout, Repository, suggestGate } from '@cadre/workspace';
import { gateFor } from '../changes/gate.ts';
import { sandboxProblem } from '../changes/sandbox.ts';
import { repositoryOptions } from '../changes/targets.ts';
import type { Services } from '../host/services.ts';
import { grantTrust, isTrusted, updateProject } from '../requests/trust.ts';
import { isTour } from '../tour/settings.ts';
import { locate, locateAndFollow, locateIfGiven, realFolder } from './locate.ts';

const MAX_FOLDERS = 1000;

/** The folders that Cadre works in, and what the user has decided about each. */
export class Projects {
  readonly #services: Services;

  constructor(services: Services) {
    this.#services = services;
  }

  async list(): Promise<ResponseOf<'GET /projects'>> {
    const { store, places } = this.#services;
    const known = (await store.read.projects.all({}))
      .filter(({ path }) => existsSync(path))
      .sort((a, b) => b.usedAt - a.usedAt);
    return { projects: known.map(({ path }) => ({ path, name: basename(path) })), home: places.userHome };
  }

  async folders(typed: string): Promise<ResponseOf<'GET /folders'>> {
    const path = realFolder(this.#services, typed);
    const entries = await readdir(path, { withFileTypes: true }).catch((cause) => {
      throw new CadreError('invalid-input', `The folder ${path} cannot be read.`, { cause });
    });
    const names = entries.filter((entry) => entry.isDirectory() && !entry.name.startsWith('.')).map(({ name }) => name);
    const folders = names
      .slice(0, MAX_FOLDERS)
      .map((name) => ({ name, path: join(path, name), isRepository: existsSync(join(path, name, '.git')) }));
    return { path, parent: dirname(path) === path ? null : dirname(path), folders };
  }

  async describe(cwd: string): Promise<Project> {
    const services = this.#services;
    const location = await locateAndFollow(services, cwd);
    const { project: path } = location;
    const settings = services.checkedSettingsAt(location);
    return {
      path,
      name: basename(path),
      isRepository: findCheckout(path) !== undefined,
      gate: settings.config.agent.verifyCommands.map(({ name }) => name),
      suggestedGate: await this.suggestedGate(cwd),
      trust: { ...settings.trust, trusted: await isTrusted(services.store.read, path, settings) },
      allowed: (await services.store.read.projects.find(path))?.allowed ?? [],
      sandboxProblem: (await sandboxProblem(services, settings)) ?? null,
      warnings: settings.warnings,
      isTour: isTour(services.places, location),
    };
  }

  /** Empty once the project has a gate, or the user has declined one. */
  async suggestedGate(cwd: string): Promise<string[]> {
    const location = locate(this.#services, cwd);
    const hasGate = this.#services.checkedSettingsAt(location).config.agent.verifyCommands.length > 0;
    if (hasGate || (await this.#services.store.read.projects.find(location.project))?.gateDeclined) return [];
    return suggestGate(location.project);
  }

  pathOf(cwd: string): string {
    return realFolder(this.#services, cwd);
  }

  warnings(cwd?: string): string[] {
    return this.#services.checkedSettingsAt(locateIfGiven(this.#services, cwd)).warnings;
  }

  teammateMode(): Config['teammateMode'] {
    return this.#services.checkedSettingsAt().config.teammateMode;
  }

  findFiles(cwd: string, text: string, limit: number): Promise<string[]> {
    const { places, shell } = this.#services;
    return new Files({
      root: realFolder(this.#services, cwd),
      hidden: [places.home],
      environment: shell.environment,
    }).find(text, limit);
  }

  /** Why ordinary programs do not run in the sandbox, if they do not. */
  trySandbox(): Promise<string | undefined> {
    return this.#services.shell.trySandbox();
  }

  /** Runs the gate on the project as it is, in a new worktree. Undefined if there is no gate. */
  async tryGate(cwd: string): Promise<{ inWorktree: GateResult; inCheckout?: GateResult } | undefined> {
    const services = this.#services;
    const location = locate(services, cwd);
    services.shell.secrets.watchFolder(location.project);
    const gate = await gateFor(services, services.store.read, location, services.checkedSettingsAt(location));
    return gate && new Repository(location.checkout, repositoryOptions(services)).tryGate(gate);
  }

  /** The fingerprint is that of what the user was shown, so that nothing changed since is trusted with it. */
  async trust(cwd: string, fingerprint: string): Promise<Project> {
    const location = locate(this.#services, cwd);
    if (this.#services.checkedSettingsAt(location).trust.fingerprint !== fingerprint) {
      throw new CadreError('conflict', 'The project’s settings have changed since they were shown. Review them again.');
    }
    await this.#services.store.write((tx) => grantTrust(tx, location.project, fingerprint));
    return this.describe(cwd);
  }

  /** A gate that the user chose needs no further trust, unless other content in the project still does. */
  async setGate(cwd: string, commands: string[]): Promise<Project> {
    if (commands.length === 0) return this.#decide(cwd, { gateDeclined: true });
    const before = await this.describe(cwd);
    this.#services.settingsFiles.saveGate(before.path, commands);
    const after = await this.describe(cwd);
    return before.trust.trusted ? this.trust(cwd, after.trust.fingerprint) : after;
  }

  setAllowed(cwd: string, allowed: string[]): Promise<Project> {
    return this.#decide(cwd, { allowed });
  }

  async #decide(cwd: string, decision: Partial<ProjectRecord>): Promise<Project> {
    await this.#services.store.write((tx) => updateProject(tx, realFolder(this.#services, cwd), () => decision));
    return this.describe(cwd);
  }
}
