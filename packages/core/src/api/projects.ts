import { hash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import {
  CadreError,
  type Config,
  type GateCheck,
  type GateTrial,
  type Project,
  type ResponseOf,
} from '@cadre/protocol';
import { findCommand, type Settings } from '@cadre/settings';
import type { ProjectRecord } from '@cadre/store';
import { Files, findCheckout, isWithin, quoted, realPath, suggestGate } from '@cadre/workspace';
import { gateFor } from '../changes/gate.ts';
import { sandboxProblem } from '../changes/sandbox.ts';
import { locate, locateAndFollow, locateIfGiven, realFolder, repositoryAt } from '../host/locate.ts';
import type { Services } from '../host/services.ts';
import { updateProject } from '../requests/projects.ts';
import { requireAgent } from '../requests/roster.ts';
import { grantTrust, isTrusted } from '../requests/trust.ts';
import { isTour } from '../tour/settings.ts';
import { listFolders } from './folders.ts';

function checksOf({ config }: Settings): GateCheck[] {
  return config.agent.verifyCommands.map((check) => {
    const { command, args, ...options } = check;
    const line = args ? [command, ...args].map(quoted).join(' ') : command;
    return { id: hash('sha1', JSON.stringify(check)), line, ...options };
  });
}

/** The folders that Cadre works in, and what the user has decided about each. */
export class Projects {
  readonly #services: Services;

  constructor(services: Services) {
    this.#services = services;
  }

  /** The folder in which Cadre was `startedIn` is named too, if it is a repository of the user's. */
  async list(startedIn: string): Promise<ResponseOf<'GET /projects'>> {
    const { store, places } = this.#services;
    const known = (await store.read.projects.all({}))
      .filter(({ path }) => existsSync(path))
      .sort((a, b) => b.usedAt - a.usedAt);
    const isOwn = isWithin(realPath(dirname(places.shipped)), startedIn);
    return {
      projects: known.map(({ path }) => ({ path, name: basename(path) })),
      home: places.userHome,
      startedIn: isOwn || !findCheckout(startedIn) ? null : startedIn,
    };
  }

  folders(typed: string): Promise<ResponseOf<'GET /folders'>> {
    return listFolders(this.#services, typed);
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
      gate: checksOf(settings),
      landing: settings.config.agent.landing,
      reviewers: settings.config.agent.reviewers,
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
    return suggestGate(location.project, this.#services.env.PATH);
  }

  pathOf(cwd: string): string {
    return realFolder(this.#services, cwd);
  }

  warnings(cwd?: string): string[] {
    return this.#services.checkedSettingsAt(locateIfGiven(this.#services, cwd)).warnings;
  }

  /** What Cadre leaves out of the files that are meant for Claude Code. */
  unapplied(cwd: string): string[] {
    return this.#services.checkedSettingsAt(locate(this.#services, cwd)).unapplied;
  }

  commands(cwd: string): ResponseOf<'GET /project/commands'>['commands'] {
    const { commands } = this.#services.settingsAt(locate(this.#services, cwd));
    return commands.map(({ name, description, argumentHint }) => ({ name, description, argumentHint }));
  }

  /** Whether this message begins with one of those commands. */
  callsCommand(cwd: string, message: string): boolean {
    return Boolean(findCommand(this.#services.settingsAt(locate(this.#services, cwd)).commands, message));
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

  /** Runs the gate on the project as it is, in a new worktree. */
  async tryGate(cwd: string, signal?: AbortSignal): Promise<GateTrial> {
    const services = this.#services;
    const location = locate(services, cwd);
    services.shell.secrets.watchFolder(location.project);
    const gate = await gateFor(services, services.store.read, location, services.checkedSettingsAt(location));
    if (!gate)
      throw new CadreError('invalid-input', 'There is no gate to run. List your checks under agent.verifyCommands.');
    const wanted = { ...gate, setup: { ...gate.setup, signal } };
    return services.shell.withScratch((scratch) => repositoryAt(services, location).tryGate(wanted, scratch));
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

  /** Whatever would run something of the project's asks again. */
  async revokeTrust(cwd: string): Promise<Project> {
    const project = this.pathOf(cwd);
    await this.#services.store.write(async (tx) => {
      await tx.projects.updateAll({ path: project }, { trusted: [] });
      // An open run would find its old answer under the same key, and never ask.
      for (const { id, key, question } of await tx.approvals.all({ project, status: 'answered' }))
        if (question.kind === 'trust' && key !== id) await tx.approvals.update(id, { key: id });
    });
    return this.describe(cwd);
  }

  /** Adds the lines that the gate lacks. With none, declines the suggested gate. */
  setGate(cwd: string, lines: string[]): Promise<Project> {
    if (lines.length === 0) return this.#decide(cwd, () => ({ gateDeclined: true }));
    return this.#editSettings(cwd, (path, gate) => {
      const lacking = [...new Set(lines)].filter((line) => !gate.some((check) => check.line === line));
      this.#services.settingsFiles.editGate(
        path,
        lacking.map((line, at) => [gate.length + at, line]),
        locate(this.#services, path).checkout,
      );
    });
  }

  /** Null removes the check. Whoever removes the last is not offered a gate again. */
  async editCheck(cwd: string, checkId: string, line: string | null): Promise<Project> {
    const project = await this.#editSettings(cwd, (path, gate) => {
      const index = gate.findIndex(({ id }) => id === checkId);
      if (index < 0) throw new CadreError('conflict', 'This check has been changed or removed since it was shown.');
      this.#services.settingsFiles.editGate(path, [[index, line]], locate(this.#services, path).checkout);
    });
    return project.gate.length > 0 ? project : this.setGate(cwd, []);
  }

  setLanding(cwd: string, landing: Project['landing']): Promise<Project> {
    return this.#editSettings(cwd, (path) => this.#services.settingsFiles.saveLanding(path, landing));
  }

  /** Only those that are added must be usable, so that one which no longer is can be taken off. */
  setReviewers(cwd: string, names: string[]): Promise<Project> {
    return this.#editSettings(cwd, (path) => {
      const settings = this.#services.checkedSettingsAt(locate(this.#services, path));
      const ids = names.map((name) =>
        settings.config.agent.reviewers.includes(name) ? name : requireAgent(settings, name).id,
      );
      this.#services.settingsFiles.saveReviewers(path, [...new Set(ids)]);
    });
  }

  removeRule(cwd: string, rule: string): Promise<Project> {
    return this.#decide(cwd, ({ allowed }) => ({ allowed: allowed.filter((other) => other !== rule) }));
  }

  /** What the user sets here needs no further trust, unless other content in the project still does. */
  async #editSettings(cwd: string, edit: (path: string, gate: GateCheck[]) => void): Promise<Project> {
    const services = this.#services;
    const location = await locateAndFollow(services, cwd);
    if (isTour(services.places, location)) throw new CadreError('invalid-input', 'The tour’s settings are fixed.');
    // In one transaction, so that two edits at once each start from what the other has left.
    await services.store.write(async (tx) => {
      const before = services.checkedSettingsAt(location);
      edit(location.project, checksOf(before));
      const { fingerprint, items } = services.checkedSettingsAt(location).trust;
      if (items.length === 0 || (await isTrusted(tx, location.project, before)))
        await grantTrust(tx, location.project, fingerprint);
    });
    return this.describe(cwd);
  }

  async #decide(cwd: string, decide: (project: ProjectRecord) => Partial<ProjectRecord>): Promise<Project> {
    await this.#services.store.write((tx) => updateProject(tx, this.pathOf(cwd), decide));
    return this.describe(cwd);
  }
}
