import { CadreError, type NoticeService, type NotifyConfig } from '@cadre/protocol';
import type { HomeConfig } from '../config/home-config.ts';
import { idOfService, resolveService } from '../config/notify.ts';
import { saveHomeConfig } from './home-file.ts';
import { YamlDraft } from './yaml-draft.ts';

/** What the home's config says of notices, as it is now. */
export class NoticeEntries {
  readonly publicUrl: string | undefined;
  readonly #file: string;
  readonly #written: NotifyConfig[];
  readonly #env: NodeJS.ProcessEnv;

  constructor({ layer }: HomeConfig, env: NodeJS.ProcessEnv) {
    this.publicUrl = layer.content.publicUrl;
    this.#file = layer.file;
    this.#written = layer.content.notify ?? [];
    this.#env = env;
  }

  list(): NoticeService[] {
    return this.#written.map((entry) => this.#summarise(entry));
  }

  /** With its secrets. */
  usable(id: string): NotifyConfig {
    const { service, problem } = this.#resolve(this.#require(id));
    if (!service) throw new CadreError('notice-error', problem);
    return service;
  }

  add(entry: NotifyConfig): NoticeService {
    if (this.#written.some((other) => idOfService(other) === idOfService(entry)))
      throw new CadreError('conflict', 'Notices go to this address already.');
    this.#save((draft) =>
      this.#written.length > 0
        ? draft.set(['notify', this.#written.length], entry)
        : draft.setList(['notify'], [entry], () => false),
    );
    return this.#summarise(entry);
  }

  remove(id: string): void {
    this.#save((draft) => draft.remove(['notify', this.#written.indexOf(this.#require(id))]));
  }

  linkTo(publicUrl: string | null): void {
    this.#save((draft) => draft.patch([], { publicUrl }));
  }

  #require(id: string): NotifyConfig {
    const entry = this.#written.find((each) => idOfService(each) === id);
    if (!entry) throw new CadreError('not-found', 'Notices no longer go to this service.');
    return entry;
  }

  #resolve(entry: NotifyConfig): { service: NotifyConfig | undefined; problem: string } {
    const warnings: string[] = [];
    const service = resolveService(entry, { env: this.#env, warn: (message) => warnings.push(`It ${message}`) });
    return { service, problem: warnings.join(' ') };
  }

  #summarise(entry: NotifyConfig): NoticeService {
    const { service, problem } = this.#resolve(entry);
    const { url } = service ?? entry;
    const host = URL.parse(url)?.host ?? `$${/\$\{(\w+)/.exec(url)?.[1]}`;
    return { id: idOfService(entry), type: entry.type, host, problem: problem || null };
  }

  #save(change: (draft: YamlDraft) => void): void {
    const draft = new YamlDraft(this.#file);
    change(draft);
    saveHomeConfig(draft);
  }
}
