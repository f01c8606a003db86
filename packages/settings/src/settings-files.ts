import { resolve } from 'node:path';
import type {
  Agent,
  AgentEdit,
  BudgetConfig,
  Config,
  ForgeEdit,
  ForgeSummary,
  McpServerConfig,
  McpServerEdit,
  ModelEdit,
  ProviderEdit,
  Routing,
} from '@cadre/protocol';
import type * as z from 'zod';
import { type HomeConfig, readHomeConfig } from './config/home-config.ts';
import { removeAgent, saveAgent } from './edits/agent-edits.ts';
import { AutomationEntries } from './edits/automation-edits.ts';
import { saveBudget, saveRouting } from './edits/config-edits.ts';
import { listForges, removeForge, saveForge } from './edits/forge-edits.ts';
import { addMcpServer, editMcpServer, homeServer, removeMcpServer } from './edits/mcp-edits.ts';
import { removeModel, saveModel } from './edits/model-edits.ts';
import { NoticeEntries } from './edits/notice-edits.ts';
import { editGate, type GateEdit, projectDraft, saveLanding, saveReviewers } from './edits/project-edits.ts';
import { removeProvider, saveProvider } from './edits/provider-edits.ts';
import { enclosingGate } from './enclosing-gate.ts';
import { Sources } from './files/sources.ts';
import type { Places } from './places.ts';
import { Project } from './project.ts';
import { readTemplates } from './roster.ts';
import { readSettings, type Settings } from './settings.ts';

/** Reads and edits the user's files. Edits keep comments, are checked before anything is written, and are atomic. */
export class SettingsFiles {
  readonly #places: Places;
  readonly #env: NodeJS.ProcessEnv;
  readonly #loaded = new Map<string, { settings: Settings; sources: Sources }>();
  #home: HomeConfig | undefined;

  constructor(places: Places, env: NodeJS.ProcessEnv) {
    this.#places = places;
    this.#env = env;
  }

  /**
   * Gives the same object while no file that it depends on has changed, and the same `config.providers` while the
   * home config has not. `checkout` is the repository's root when the project is a subfolder.
   */
  load(project?: string, checkout?: string, configFile?: string): Settings {
    const home = this.#currentHome();
    const key = project === undefined ? '' : `${resolve(project)}\0${resolve(checkout ?? project)}\0${configFile}`;
    const loaded = this.#loaded.get(key);
    if (loaded?.sources.areUnchanged()) return loaded.settings;

    const [places, env, sources] = [this.#places, this.#env, new Sources()];
    const found = project === undefined ? undefined : new Project(project, checkout, places, sources, configFile);
    const settings = readSettings({ places, env, home, sources, project: found });
    this.#loaded.set(key, { settings, sources });
    return settings;
  }

  templates(): Agent[] {
    const sources = new Sources();
    const templates = readTemplates(this.#places, sources);
    sources.findings.throwMistakes('invalid-config');
    return templates;
  }

  /** Edits the file that the agent came from, else creates one in the home. */
  saveAgent(id: string, edit: AgentEdit & { template?: string }, project?: string, checkout?: string): Agent {
    const { agents } = this.load(project, checkout);
    return saveAgent(id, edit, { places: this.#places, agents, project, templates: () => this.templates() });
  }

  removeAgent(id: string, project?: string, checkout?: string): void {
    removeAgent(id, { places: this.#places, agents: this.load(project, checkout).agents, project });
  }

  saveProvider(id: string, edit: ProviderEdit): void {
    saveProvider(id, edit, this.#soundHome(), this.#places, this.#env);
  }

  removeProvider(id: string): void {
    removeProvider(id, this.#soundHome(), this.#places, this.#env);
  }

  saveModel(providerId: string, edit: ModelEdit): void {
    saveModel(providerId, edit, this.#soundHome(), this.#env);
  }

  removeModel(providerId: string, id: string): void {
    removeModel(providerId, id, this.#soundHome(), this.#env);
  }

  forges(): ForgeSummary[] {
    return listForges(this.#soundHome());
  }

  saveForge(id: string, edit: ForgeEdit): void {
    saveForge(id, edit, this.#soundHome(), this.#places);
  }

  removeForge(id: string): void {
    removeForge(id, this.#soundHome(), this.#places);
  }

  automations(): AutomationEntries {
    return new AutomationEntries(this.#soundHome(), { places: this.#places, env: this.#env });
  }

  notices(): NoticeEntries {
    return new NoticeEntries(this.#soundHome(), this.#env);
  }

  mcpServer(name: string): McpServerConfig {
    return homeServer(name, this.#soundHome());
  }

  addMcpServer(name: string, edit: McpServerEdit): void {
    addMcpServer(name, edit, this.#soundHome());
  }

  editMcpServer(name: string, edit: McpServerEdit): void {
    editMcpServer(name, edit, this.#soundHome());
  }

  removeMcpServer(name: string): void {
    removeMcpServer(name, this.#soundHome());
  }

  saveRouting(routing: z.infer<typeof Routing>): void {
    saveRouting(routing, this.#soundHome());
  }

  saveBudget(budget: Partial<BudgetConfig>): void {
    saveBudget(budget, this.#soundHome());
  }

  editGate(project: string, edits: GateEdit[], checkout?: string): void {
    const [places, sources] = [this.#places, new Sources()];
    const above = enclosingGate(new Project(project, checkout, places, sources), places, sources);
    editGate(projectDraft(project, places), edits, this.#soundHome(), above);
  }

  saveLanding(project: string, landing: Config['agent']['landing']): void {
    saveLanding(projectDraft(project, this.#places), landing);
  }

  saveReviewers(project: string, reviewers: string[]): void {
    saveReviewers(projectDraft(project, this.#places), reviewers);
  }

  #currentHome(): HomeConfig {
    if (this.#home?.sources.areUnchanged()) return this.#home;
    this.#home = readHomeConfig(this.#places, this.#env);
    this.#loaded.clear();
    return this.#home;
  }

  #soundHome(): HomeConfig {
    const home = this.#currentHome();
    home.sources.findings.throwMistakes('invalid-config');
    return home;
  }
}
