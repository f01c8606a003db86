import type { Package } from './fetch-package.ts';
import type { Folder, Work } from './folder.ts';

/** What a check is given. */
export interface Outcome {
  /** A copy of the checkout as the model left it. */
  result: Folder;
  reply: string;
  /** Every command that an agent ran with success, in order. */
  commands: string[];
}

export interface Task {
  name: string;
  /** Its source is the project. */
  package?: Package;
  /** Makes a working project of it. */
  setUp?: Work;
  /** Is part of the first commit, so that history does not give it away. */
  fault?: Work;
  /** The user's own edits. */
  uncommitted?: Work;
  gate: string;
  /** By default, whoever `cadre run` writes to. */
  agent?: string;
  message: string;
  /** Runs with `--yes`, which also lets an agent leave the sandbox. */
  approvesAll?: boolean;
  /** How many different conversations should have landed work. */
  writers: { least: number; most: number };
  /** Git pathspecs of files that are put back before the check as `setUp` left them, so that weakening them gains nothing. */
  restored?: string[];
  /** Throws unless the outcome is right. Nothing of it is in the project while the model works. */
  check(outcome: Outcome): Promise<void>;
  /** One way to pass, which shows that the check can be satisfied. Each part is one writer's. */
  solution: { parts: Work[]; reply?: string };
}
