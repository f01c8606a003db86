import { CadreError } from '@cadre/protocol';
import type { Places, Settings, SettingsFiles } from '@cadre/settings';
import type { Location } from './services.ts';
import { isTour, tourSettings } from './tour/settings.ts';

/** Reads settings as the files are now. A mistake saved in the middle of a request must not destroy that request. */
export class SettingsInForce {
  readonly #files: SettingsFiles;
  readonly #places: Places;
  readonly #lastGood = new Map<string | undefined, Settings>();

  constructor(files: SettingsFiles, places: Places) {
    this.#files = files;
    this.#places = places;
  }

  /** Throws at a mistake in the files: for the start of anything new. */
  checked(location?: Location): Settings {
    if (isTour(this.#places, location)) return tourSettings(this.#files);
    const settings = this.#files.load(location?.project, location?.checkout);
    this.#lastGood.set(location?.project, settings);
    // What runs in a project also reads the home's settings alone, for its providers.
    if (!this.#lastGood.has(undefined)) this.checked();
    return settings;
  }

  /** The last good settings while the files hold a mistake: for work that has been accepted. */
  lenient(location?: Location): Settings & { mistake?: string } {
    try {
      return this.checked(location);
    } catch (error) {
      const settings = this.#lastGood.get(location?.project);
      if (!settings || !(error instanceof CadreError)) throw error;
      return { ...settings, mistake: error.message };
    }
  }
}
