import { dirname, join, relative, resolve } from 'node:path';
import { expandTilde, isInside } from '../files/paths.ts';
import type { Sources } from '../files/sources.ts';
import type { Places } from '../places.ts';
import type { Project } from '../project.ts';
import { Frontmatter } from './frontmatter.ts';
import { markdownFiles } from './markdown-files.ts';

const MAX_CHARS = 100_000;
const MAX_HOPS = 4;
const MAX_MENTIONS = 200;

/** CLAUDE.md, AGENTS.md and the rules, from the repository's root down to the project, each followed by its imports. */
export function readInstructions(project: Project, places: Places, sources: Sources): string {
  const reader = new InstructionReader(project, places, sources);
  for (const folder of project.folders) {
    const claude = project.claudeFolders.find((one) => dirname(one) === folder);
    reader.add(join(folder, 'CLAUDE.md'));
    if (claude) reader.add(join(claude, 'CLAUDE.md'));
    reader.add(join(folder, 'AGENTS.md'));
    for (const rule of claude ? markdownFiles(join(claude, 'rules'), sources) : []) reader.add(rule);
    reader.add(join(folder, 'CLAUDE.local.md'));
  }
  return reader.sections.join('\n\n');
}

class InstructionReader {
  readonly sections: string[] = [];
  readonly #paths = new Set<string>();
  /** By text as well as by path, since AGENTS.md is often a link to CLAUDE.md or a copy of it. */
  readonly #texts = new Set<string>();
  readonly #project: Project;
  readonly #places: Places;
  readonly #sources: Sources;
  #room = MAX_CHARS;

  constructor(project: Project, places: Places, sources: Sources) {
    this.#project = project;
    this.#places = places;
    this.#sources = sources;
  }

  add(file: string, importers: string[] = []): void {
    if (this.#paths.has(file)) return;
    if (importers.length > MAX_HOPS) {
      this.#sources.findings.warn(file, `It is not read: imports are followed for ${MAX_HOPS} hops.`);
      return;
    }
    this.#paths.add(file);
    const text = this.#project.promptText(file, importers.at(-1))?.trim();
    if (!text || this.#texts.has(text)) return;
    this.#texts.add(text);
    this.#append(file, text);
    if (this.#room > 0) for (const path of this.#imports(file, text)) this.add(path, [...importers, file]);
  }

  #append(file: string, text: string): void {
    const { root } = this.#project;
    const front = new Frontmatter(text);
    const globs = front
      .values('paths')
      .flat()
      .filter((glob) => typeof glob === 'string');
    const scope = globs.length > 0 ? ` (only for files that match ${globs.join(', ')})` : '';
    const section = `## From ${isInside(root, file) ? relative(root, file) : file}${scope}\n\n${scope ? front.body : text}`;
    if (section.length > this.#room) {
      const fate = this.#room > 0 ? 'cut short' : 'left out';
      this.#sources.findings.warn(file, `It is ${fate}: instructions are limited to ${MAX_CHARS} characters in all.`);
    }
    if (this.#room > 0) this.sections.push(section.slice(0, this.#room).toWellFormed());
    this.#room -= section.length + 2;
  }

  #imports(file: string, text: string): string[] {
    const mentions = mentionsIn(text);
    if (mentions.length > MAX_MENTIONS)
      this.#sources.findings.warn(file, `Only its first ${MAX_MENTIONS} imports are read.`);
    return mentions.slice(0, MAX_MENTIONS).flatMap((mention) => {
      const path = resolve(dirname(file), expandTilde(mention, this.#places.userHome));
      if (this.#sources.kind(path) === 'file') return path;
      // Most other mentions are people and packages, such as @types/node.
      if (/\.md$/i.test(mention)) this.#sources.findings.warn(file, `It imports ${mention}, which does not exist.`);
      return [];
    });
  }
}

/** Each `@path` outside code, less its `#fragment` and the punctuation of the sentence around it. */
function mentionsIn(text: string): string[] {
  const prose = text
    .replace(/^[ \t]*(`{3,}|~{3,})[^`\n]*$[\s\S]*?(^[ \t]*\1|(?![\s\S]))/gm, '')
    .replace(/``[^\n]*?``|`[^`\n]*`/g, '');
  const found = [...prose.matchAll(/(?<![\p{L}\p{N}/.])@((?:\\ |[^\s#,|]){1,500})/gu)];
  const paths = found.map(([, path = '']) => path.replaceAll('\\ ', ' ').replace(/[.,;:!?)\]*_"'。、]+$/, ''));
  return [...new Set(paths)].filter(Boolean);
}
