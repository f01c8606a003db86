import { basename, join, relative, sep } from 'node:path';
import { foldId, oneLine } from '../agents/agent-file.ts';
import { booleanOf } from '../files/fields.ts';
import { expandTilde, realPath } from '../files/paths.ts';
import { Sources } from '../files/sources.ts';
import type { Places } from '../places.ts';
import type { Project } from '../project.ts';
import { type CommandPart, partsOf, withArguments } from './command-text.ts';
import { Frontmatter } from './frontmatter.ts';
import { markdownFiles } from './markdown-files.ts';
import { nameOn, type Shelf, textOn } from './shelves.ts';
import { describe, isOffered, type PromptFile } from './skills.ts';
import { modelOf } from './subagents.ts';

const RESERVED = ['team', 'clear', 'compact', 'help', 'exit'];
const NAME = /^[\p{L}\p{N}_][\p{L}\p{M}\p{N}_.:-]*$/u;
const UNSUPPORTED = [
  ...['allowed-tools', 'disallowed-tools', 'effort', 'context'],
  ...['agent', 'background', 'hooks', 'paths', 'shell'],
];

export interface SlashCommand {
  /** Without its slash. A colon follows each folder above it, and its plugin's name. */
  name: string;
  description: string;
  argumentHint?: string;
  model?: string;
  /** Where the files of its skill or plugin are. */
  folder?: string;
  /** Its body, with what was typed after its name filled in. */
  fill(typed: string): CommandPart[];
  /** A text outside the project that it mentions. Only the user's own commands may draw on those. */
  readOutside(mention: string): string | undefined;
}

interface Shelves {
  /** Claude Code's, from the farthest to the nearest. */
  shelves: Shelf[];
  skills: PromptFile[];
  project: Project | undefined;
}

/** Of two with one name the nearer stands, and at one distance Cadre's own beats a skill, and a skill a command. */
export function readCommands({ shelves, skills, project }: Shelves, places: Places, sources: Sources): SlashCommand[] {
  const own: Shelf[] = [
    { path: join(places.home, 'commands') },
    ...(project?.cadreFolder ? [{ path: join(project.cadreFolder, 'commands'), project }] : []),
  ];
  const read = (shelf: Shelf): PromptFile[] => readCommandFiles(shelf, sources);
  const files = [...shelves.flatMap(read), ...skills, ...own.flatMap(read)];
  for (const { file, front } of files) {
    const ignored = UNSUPPORTED.filter((key) => front.values(key).length > 0);
    if (ignored.length > 0) sources.findings.leaveOut(file, `Cadre does not apply its ${ignored.join(', ')}.`);
  }
  for (const { file, front } of skills.filter(isOffered)) {
    if (front.text('model') || partsOf(front.body).length > 1)
      sources.findings.leaveOut(file, 'Its model and embedded commands apply only when you call it as a command.');
  }
  const usable = files
    .filter((file) => isInvocable(file, sources))
    .sort((a, b) => Number(Boolean(a.shelf.project)) - Number(Boolean(b.shelf.project)));
  const standing = [...new Map(usable.map((file) => [foldId(file.name), file])).values()];
  for (const { shelf, file, name, front } of standing) {
    if (!shelf.project && !shelf.plugin?.isProjects) continue;
    for (const { line } of partsOf(front.body)) if (line) project?.trust.addEmbeddedCommand(file, name, line);
  }
  return standing.map((file) => toCommand(file, places)).sort((a, b) => (a.name < b.name ? -1 : 1));
}

/** The command that a message begins with. Its folders or plugin may be left out if no other has that name. */
export function findCommand(
  commands: SlashCommand[],
  message: string,
): { command: SlashCommand; typed: string } | undefined {
  const [, word, typed = ''] = /^\/(\S+)\s*(.*)$/s.exec(message.trim()) ?? [];
  if (!word || RESERVED.includes(foldId(word))) return undefined;
  const [only, another] = commands.filter(({ name }) => foldId(name).endsWith(`:${foldId(word)}`));
  const command = commands.find(({ name }) => foldId(name) === foldId(word)) ?? (another ? undefined : only);
  return command && { command, typed };
}

function readCommandFiles(shelf: Shelf, sources: Sources): PromptFile[] {
  return markdownFiles(shelf.path, sources).flatMap((file) => {
    const text = /^readme\.md$/i.test(basename(file)) ? undefined : textOn(shelf, file, sources);
    const path = (relative(shelf.path, file) || basename(file)).replace(/\.md$/i, '');
    return text ? { shelf, file, name: nameOn(shelf, path.replaceAll(sep, ':')), front: new Frontmatter(text) } : [];
  });
}

function isInvocable({ file, name, front }: PromptFile, sources: Sources): boolean {
  if (booleanOf(front.text('user-invocable')) === false) return false;
  const isReserved = RESERVED.includes(foldId(name));
  if (!isReserved && NAME.test(slugOf(name))) return true;
  const why = isReserved ? 'is one of Cadre’s own' : 'may have only letters, digits and "-_."';
  sources.findings.leaveOut(file, `It is no slash command: the name /${name} ${why}.`);
  return false;
}

function slugOf(name: string): string {
  return name.normalize().replace(/\s+/g, '-');
}

function toCommand({ shelf, name, front, folder }: PromptFile, { userHome }: Places): SlashCommand {
  const names = front
    .values('arguments')
    .flat()
    .flatMap((value) => (typeof value === 'string' ? (value.match(/[A-Za-z_][\w-]*/g) ?? []) : []));
  return {
    name: slugOf(name),
    description: describe(front),
    argumentHint: oneLine(front.text('argument-hint') ?? '') || undefined,
    model: modelOf(front.text('model')),
    folder: folder ?? shelf.plugin?.root,
    fill: (typed) => withArguments(front.body, typed, names),
    readOutside(mention) {
      if (shelf.project || !/^~?\//.test(mention) || !front.body.includes(`@${mention}`)) return undefined;
      const path = realPath(expandTilde(mention, userHome));
      return /\.(md|txt)$/i.test(path) ? new Sources().text(path, 'warning') : undefined;
    },
  };
}
