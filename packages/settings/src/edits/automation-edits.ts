import { type AutomationConfig, type AutomationEdit, CadreError } from '@cadre/protocol';
import { projectFolder, type Surroundings } from '../config/automations.ts';
import type { HomeConfig } from '../config/home-config.ts';
import { homeConfigSchema } from '../config/schema.ts';
import { quote, suggest } from '../files/nearest.ts';
import { Sources } from '../files/sources.ts';
import { labelOf, type Path } from '../files/validate.ts';
import { parseYaml } from '../files/yaml.ts';
import { saveHomeConfig } from './home-file.ts';
import { YamlDraft } from './yaml-draft.ts';

/** The automations in the home's config, as it is now. */
export class AutomationEntries {
  /** As they are written, so that one whose variable is not set can be mended too. */
  readonly written: Map<string, AutomationConfig>;
  readonly #layer: HomeConfig['layer'];
  readonly #surroundings: Surroundings;

  constructor({ layer }: HomeConfig, surroundings: Surroundings) {
    this.written = new Map(Object.entries(layer.content.automations ?? {}));
    this.#layer = layer;
    this.#surroundings = surroundings;
  }

  /** A project that is not there is refused with its line. */
  runnable(name: string): AutomationConfig {
    const written = this.#require(name);
    return { ...written, project: this.#folderOf(name, written.project, 'invalid-config', this.#layer.placeOf) };
  }

  add(name: string, fields: AutomationEdit): void {
    if (this.written.has(name))
      throw new CadreError('conflict', `There is already an automation ${quote(name)}. Choose another name.`);
    this.#save(name, { project: '', ...fields });
  }

  edit(name: string, fields: AutomationEdit): void {
    this.#require(name);
    this.#save(name, fields);
  }

  remove(name: string): void {
    this.#require(name);
    const draft = new YamlDraft(this.#layer.file);
    draft.remove(['automations', name]);
    saveHomeConfig(draft);
  }

  #require(name: string): AutomationConfig {
    const written = this.written.get(name);
    if (written) return written;
    const names = [...this.written.keys()];
    const cure = names.length > 0 ? suggest(name, names) : `Add one in the web app, or in ${this.#layer.file}.`;
    throw new CadreError('not-found', `There is no automation ${quote(name)}. ${cure}`);
  }

  /** Only a project that is given is looked for, so that one which has gone can still be paused. */
  #save(name: string, fields: AutomationEdit): void {
    const draft = new YamlDraft(this.#layer.file);
    draft.patch(['automations', name], fields);
    draft.check(homeConfigSchema());
    const placeOf = (path: Path): string => `${draft.file}:${parseYaml(draft.text()).lineOf(path)}`;
    if (fields.project) this.#folderOf(name, fields.project.trim(), 'invalid-input', placeOf);
    saveHomeConfig(draft);
  }

  #folderOf(name: string, project: string, code: CadreError['code'], placeOf: (path: Path) => string): string {
    const folder = projectFolder(project, this.#surroundings);
    if (folder && new Sources().kind(folder) === 'folder') return folder;
    const path = ['automations', name, 'project'];
    throw new CadreError(code, `${placeOf(path)}: ${labelOf(path)} names ${folder ?? project}, which is not a folder.`);
  }
}
