import { dirname, join, relative, resolve } from 'node:path';
import { expandTilde, foldersDown, isInside } from '../files/paths.ts';
import { Sources } from '../files/sources.ts';
import type { Places } from '../places.ts';
import type { Project } from '../project.ts';
import { Frontmatter } from './frontmatter.ts';
import { markdownFiles } from './markdown-files.ts';

const MAX_CHARS = 100_000;
const MAX_LATER_CHARS = 40_000;
const MAX_HOPS = 4;
const MAX_MENTIONS = 200;
/** What these hold was written by strangers, for their own projects. */
const INSTALLED = /(^|\/)(node_modules|site-packages|vendor)\//;

/** Instructions that an agent is given once it works on a file that they cover. */
interface LaterInstructions {
  /** The rule's file, or the folder. */
  name: string;
  text: string;
  /** A rule's `paths`, and the folder that they start from. */
  only?: { globs: string[]; folder: string };
}

export interface Instructions {
  /** For every system prompt. */
  always: string;
  /** Those of the folders above a file of the project, and all rules that have `paths`. */
  around(path: string): LaterInstructions[];
}

interface Surroundings {
  project: Project;
  places: Places;
  sources: Sources;
}

/** Reads a file for the one that imports it. */
type Read = (file: string, importer?: string) => string | undefined;

/** The user's own, and then those from the repository's root down to the project, each followed by its imports. */
export function readInstructions(userFolder: string | undefined, around: Surroundings): Instructions {
  const { project } = around;
  const reader = new InstructionReader(around, MAX_CHARS);
  if (userFolder) {
    const read: Read = (file, importer) => project.sendableText(file, importer);
    reader.add(join(userFolder, 'CLAUDE.md'), read);
    reader.addRules(userFolder, project.folder, read);
  }
  for (const folder of project.folders) {
    const claude = project.claudeFolders.find((one) => dirname(one) === folder);
    reader.addFolder(folder, claude, (file, importer) => project.promptText(file, importer));
  }

  const nested = new Map<string, { found: LaterInstructions[]; sources: Sources }>();
  const below = (folder: string): LaterInstructions[] => {
    const known = nested.get(folder);
    if (known?.sources.areUnchanged()) return known.found;
    const own = new Sources();
    const found = readNested(folder, reader, { ...around, sources: own });
    nested.set(folder, { found, sources: own });
    return found;
  };
  return {
    always: reader.text,
    around(path) {
      const folder = dirname(resolve(project.folder, path));
      if (!isInside(project.folder, folder) || INSTALLED.test(path)) return [];
      return [...reader.rules, ...foldersDown(project.folder, folder).slice(1).flatMap(below)];
    },
  };
}

/** Nobody can be asked for trust in the middle of a run, so what would need it is left out. */
function readNested(folder: string, above: InstructionReader, around: Surroundings): LaterInstructions[] {
  const { project, sources } = around;
  const reader = new InstructionReader(around, MAX_LATER_CHARS, above);
  const claude = join(folder, '.claude');
  reader.addFolder(folder, sources.kind(claude) && claude, (file, importer) =>
    sources.kind(file) && !project.isPrivate(file) ? project.sendableText(file, importer, sources) : undefined,
  );
  return [...(reader.text ? [{ name: relative(project.root, folder), text: reader.text }] : []), ...reader.rules];
}

class InstructionReader {
  /** Those that have `paths`. */
  readonly rules: LaterInstructions[] = [];
  readonly #sections: string[] = [];
  readonly #paths = new Set<string>();
  /** By text as well as by path, since AGENTS.md is often a link to CLAUDE.md or a copy of it. */
  readonly #texts: Set<string>;
  readonly #around: Surroundings;
  readonly #limit: number;
  #room: number;

  /** What `above` has read is not read again. */
  constructor(around: Surroundings, limit: number, above?: InstructionReader) {
    this.#around = around;
    this.#limit = limit;
    this.#room = limit;
    this.#texts = new Set(above ? above.#texts : []);
  }

  get text(): string {
    return this.#sections.join('\n\n');
  }

  addFolder(folder: string, claude: string | undefined, read: Read): void {
    this.add(join(folder, 'CLAUDE.md'), read);
    if (claude) this.add(join(claude, 'CLAUDE.md'), read);
    this.add(join(folder, 'AGENTS.md'), read);
    if (claude) this.addRules(claude, folder, read);
    this.add(join(folder, 'CLAUDE.local.md'), read);
  }

  addRules(claude: string, folder: string, read: Read): void {
    for (const file of markdownFiles(join(claude, 'rules'), this.#around.sources)) {
      const globs = globsOf(new Frontmatter(this.#around.sources.text(file, 'warning') ?? ''));
      const reader = globs.length > 0 ? new InstructionReader(this.#around, MAX_LATER_CHARS, this) : this;
      reader.add(file, read);
      if (reader !== this && reader.text)
        this.rules.push({ name: this.#nameOf(file), text: reader.text, only: { globs, folder } });
    }
  }

  add(file: string, read: Read, importers: string[] = []): void {
    if (this.#paths.has(file)) return;
    if (importers.length > MAX_HOPS) {
      this.#warn(file, `It is not read: imports are followed for ${MAX_HOPS} hops.`);
      return;
    }
    this.#paths.add(file);
    const text = read(file, importers.at(-1))?.trim();
    if (!text || this.#texts.has(text)) return;
    this.#texts.add(text);
    this.#append(file, text);
    if (this.#room > 0) for (const path of this.#imports(file, text)) this.add(path, read, [...importers, file]);
  }

  #append(file: string, text: string): void {
    const front = new Frontmatter(text);
    const globs = globsOf(front);
    const scope = globs.length > 0 ? ` (only for files that match ${globs.join(', ')})` : '';
    const section = `## From ${this.#nameOf(file)}${scope}\n\n${scope ? front.body : text}`;
    if (section.length > this.#room) {
      const fate = this.#room > 0 ? 'cut short' : 'left out';
      this.#warn(file, `It is ${fate}: instructions are limited to ${this.#limit} characters in all.`);
    }
    if (this.#room > 0) this.#sections.push(section.slice(0, this.#room).toWellFormed());
    this.#room -= section.length + 2;
  }

  #imports(file: string, text: string): string[] {
    const { places, sources } = this.#around;
    const mentions = mentionsIn(text);
    if (mentions.length > MAX_MENTIONS) this.#warn(file, `Only its first ${MAX_MENTIONS} imports are read.`);
    return mentions.slice(0, MAX_MENTIONS).flatMap((mention) => {
      const path = resolve(dirname(file), expandTilde(mention, places.userHome));
      if (sources.kind(path) === 'file') return path;
      // Most other mentions are people and packages, such as @types/node.
      if (/\.md$/i.test(mention)) this.#warn(file, `It imports ${mention}, which does not exist.`);
      return [];
    });
  }

  #nameOf(file: string): string {
    const { root } = this.#around.project;
    return isInside(root, file) ? relative(root, file) : file;
  }

  #warn(file: string, message: string): void {
    this.#around.sources.findings.warn(file, message);
  }
}

/** A list, or one text with commas. Those in `*.{ts,tsx}` divide nothing. */
function globsOf(front: Frontmatter): string[] {
  return front
    .values('paths')
    .flat()
    .flatMap((value) => (typeof value === 'string' ? value.split(/\n|,(?![^{]*\})/) : []))
    .flatMap((glob) => glob.replace(/^\s*(- )?["']?|["']?\s*$/g, '') || []);
}

/** Each `@path` outside code, less its `#fragment` and the punctuation of the sentence around it. */
export function mentionsIn(text: string): string[] {
  const prose = text
    .replace(/^[ \t]*(`{3,}|~{3,})[^`\n]*$[\s\S]*?(^[ \t]*\1|(?![\s\S]))/gm, '')
    .replace(/``[^\n]*?``|`[^`\n]*`/g, '');
  const found = [...prose.matchAll(/(?<![\p{L}\p{N}/.])@((?:\\ |[^\s#,|]){1,500})/gu)];
  const paths = found.map(([, path = '']) => path.replaceAll('\\ ', ' ').replace(/[.,;:!?)\]*_"'。、]+$/, ''));
  return [...new Set(paths)].filter(Boolean);
}
