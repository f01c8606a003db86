import { codeOf, messageOf, type NoticeService, type NotifyConfig, type ResponseOf } from '@cadre/protocol';
import type { OpenServices } from '../host/open-services.ts';

/** Where notices go. */
export class NoticeSetup {
  readonly #services: OpenServices;

  constructor(services: OpenServices) {
    this.#services = services;
  }

  show(): ResponseOf<'GET /notices'> {
    const entries = this.#services.settingsFiles.notices();
    return { services: entries.list(), publicUrl: entries.publicUrl ?? null };
  }

  add({ type, url, token }: NotifyConfig): NoticeService {
    return this.#services.settingsFiles.notices().add({ type, url, ...(token && { token }) });
  }

  remove(id: string): void {
    this.#services.settingsFiles.notices().remove(id);
  }

  linkTo(publicUrl: string | null): void {
    this.#services.settingsFiles.notices().linkTo(publicUrl || null);
  }

  async test(id: string, signal: AbortSignal): Promise<ResponseOf<'POST /notices/services/:id/test'>> {
    const { settingsFiles, notices } = this.#services;
    try {
      await notices.test(settingsFiles.notices().usable(id), signal);
      return { ok: true, message: 'The notice was accepted. See that it has arrived, and that its link opens.' };
    } catch (error) {
      if (codeOf(error) !== 'notice-error' && !signal.aborted) throw error;
      return { ok: false, message: messageOf(error) };
    }
  }
}
