import type { ForgeEdit, ForgeSummary } from '@cadre/protocol';
import type { Services } from '../host/services.ts';

export class ForgeSetup {
  readonly #services: Services;

  constructor(services: Services) {
    this.#services = services;
  }

  list(): ForgeSummary[] {
    return this.#services.settingsFiles.forges();
  }

  save(id: string, edit: ForgeEdit): void {
    this.#services.settingsFiles.saveForge(id, edit);
  }

  remove(id: string): void {
    this.#services.settingsFiles.removeForge(id);
  }
}
