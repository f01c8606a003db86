import { CadreError } from '@cadre/protocol';

const MAX_MISTAKES_SHOWN = 30;

/** Ends a sentence about a file that is broken as a whole. */
export const NONE_APPLIES = 'so none of it applies';

/** A mistake is in one of Cadre's own files and stops the load. A warning never does. */
export type Severity = 'mistake' | 'warning';

/** Gathers what is wrong, so that the user hears all of it at once. */
export class Findings {
  readonly mistakes: string[] = [];
  readonly warnings: string[] = [];
  /** Sound files of which Cadre does not use all. Only doctor names these. */
  readonly unapplied: string[] = [];

  /** `place` is a file, or `file:line`. */
  add(severity: Severity, place: string, message: string): void {
    (severity === 'mistake' ? this.mistakes : this.warnings).push(`${place}: ${message}`);
  }

  mistake(place: string, message: string): void {
    this.add('mistake', place, message);
  }

  warn(place: string, message: string): void {
    this.add('warning', place, message);
  }

  leaveOut(place: string, message: string): void {
    this.unapplied.push(`${place}: ${message}`);
  }

  include(other: Findings): void {
    this.mistakes.push(...other.mistakes.slice(0, MAX_MISTAKES_SHOWN + 1));
    this.warnings.push(...other.warnings);
  }

  throwMistakes(code: 'invalid-config' | 'invalid-input'): void {
    if (this.mistakes.length === 0) return;
    const more = this.mistakes.length > MAX_MISTAKES_SHOWN ? ['There are more; fix these first.'] : [];
    throw new CadreError(code, [...this.mistakes.slice(0, MAX_MISTAKES_SHOWN), ...more].join('\n'));
  }
}
