import { CadreError } from '@cadre/protocol';
import type { Places, Settings, SettingsFiles } from '@cadre/settings';
import type { Location, SettingsNow } from '../base/location.ts';
import { branchConfigOf } from '../changes/branch-config.ts';
import { isTour, tourSettings } from '../tour/settings.ts';

const RECENT_MS = 250;

/** Reads settings as the files are now. A mistake saved in the middle of a request must not destroy that request. */
export class SettingsInForce {
  readonly #files: SettingsFiles;
  readonly #places: Places;
  readonly #lastGood = new Map<string | undefined, Settings>();
  #recent: { settings: Settings; until: number } | undefined;

  constructor(files: SettingsFiles, places: Places) {
    this.#files = files;
    this.#places = places;
  }

  /** Throws at a mistake in the files: for the start of anything new. */
  checked(location?: Location): Settings {
    this.#recent = undefined;
    if (isTour(this.#places, location)) return tourSettings(this.#files);
    const settings = this.#files.load(
      location?.project,
      location?.checkout,
      location && branchConfigOf(this.#places, location),
    );
    this.#lastGood.set(location?.project, settings);
    // What runs in a project also reads the home's settings alone, for its providers.
    if (!this.#lastGood.has(undefined)) this.checked();
    return settings;
  }

  /** The home's settings, for what every step needs of them. The files are looked at now and then, and whenever anything begins. */
  recent(): Settings {
    const now = performance.now();
    if (!this.#recent || this.#recent.until < now) this.#recent = { settings: this.lenient(), until: now + RECENT_MS };
    return this.#recent.settings;
  }

  /** The last good settings while the files hold a mistake: for work that has been accepted. */
  lenient(location?: Location): SettingsNow {
    try {
      return this.checked(location);
    } catch (error) {
      const settings = this.#lastGood.get(location?.project);
      if (!settings || !(error instanceof CadreError)) throw error;
      return { ...settings, mistake: error.message };
    }
  }
}
