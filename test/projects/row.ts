/** The name of the test that correct work adds, which each gate prints. */
export const NEW_TEST = 'shouts_loudly';

/** What a writer does, in this order. */
export interface Work {
  /** Run with access to the registries. */
  command?: string;
  edits?: [path: string, oldText: string, newText: string][];
  newFiles?: Record<string, string>;
}

/** A small library that says Hello. */
export interface Row {
  name: string;
  files: Record<string, string>;
  /** How its user installs it. */
  setUp: string;
  /** The venv that the user has activated, relative to the project. */
  activated?: string;
  /** What else the user's tools keep for it outside the project, relative to the project. */
  outside?: string;
  /** `$ROOT` stands for the folder that holds the project. */
  env?: Record<string, string>;
  gate: string;
  /** Makes the checkout's build output anew. */
  rebuild?: string;
  /** Says Goodbye instead. */
  broken: Work;
  /** By what it changes, work that output built in the checkout could hide. It says Goodbye too. */
  alsoBroken?: Record<string, Work>;
  /** Adds a function, and `NEW_TEST` for it. */
  correct: Work;
  /** Installs a package and uses it, with no change to a manifest. */
  install?: string;
  dependencyByEdit?: Work;
  dependencyByCommand?: Work;
  /** The paths that the install in the checkout may change. */
  installsInto?: RegExp;
  /** What a gate prints when it has started from nothing. */
  coldStart?: RegExp;
}
