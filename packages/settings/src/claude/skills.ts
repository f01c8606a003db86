import { basename, dirname, join } from 'node:path';
import { foldId, oneLine } from '../agents/agent-file.ts';
import { booleanOf } from '../files/fields.ts';
import type { Sources } from '../files/sources.ts';
import { Frontmatter } from './frontmatter.ts';
import { nameOn, type Shelf, textOn } from './shelves.ts';

const MAX_SKILLS = 200;
const MAX_DESCRIPTION_CHARS = 1536;

export interface Skill {
  name: string;
  description: string;
  folder: string;
  /** Its body. */
  read(): string;
}

/** The file of a skill or a command. */
export interface PromptFile {
  shelf: Shelf;
  file: string;
  name: string;
  front: Frontmatter;
  /** A skill's. */
  folder?: string;
}

type SkillFile = Required<PromptFile>;

export function readSkillFiles(shelf: Shelf, sources: Sources): SkillFile[] {
  return skillFolders(shelf, sources).flatMap((folder) => {
    const file = skillFileIn(folder, sources);
    if (!file) sources.findings.warn(folder, 'It is not read: a skill is a folder with a SKILL.md.');
    const text = file && textOn(shelf, file, sources);
    if (!file || text === undefined) return [];
    const front = new Frontmatter(text.replace(/\$\{CLAUDE_SKILL_DIR\}/g, () => dirname(file)));
    const name = nameOn(shelf, oneLine(front.text('name') ?? basename(folder)).normalize());
    return { shelf, file, name, front, folder };
  });
}

/** Those that a model may load. Of two with one name, the later stands. */
export function skillsOf(files: SkillFile[]): Skill[] {
  return [...new Map(files.map((file) => [foldId(file.name), file])).values()]
    .filter(isOffered)
    .map(({ name, front, folder }) => ({ name, description: describe(front), folder, read: () => front.body }));
}

export function isOffered({ front }: PromptFile): boolean {
  return booleanOf(front.text('disable-model-invocation')) !== true;
}

export function describe(front: Frontmatter): string {
  const firstParagraph = front.body
    .replace(/^#+ .*$/gm, '')
    .trim()
    .split(/\n\s*\n/, 1)[0];
  const description = oneLine(`${front.text('description') ?? firstParagraph} ${front.text('when_to_use') ?? ''}`);
  return description.slice(0, MAX_DESCRIPTION_CHARS).toWellFormed();
}

function skillFolders({ path, plugin }: Shelf, sources: Sources): string[] {
  // A plugin's manifest may name one skill's own folder.
  if (plugin && skillFileIn(path, sources)) return [path];
  const names = (sources.names(path, 'warning') ?? []).filter((name) => !/^readme\b|\.json$/i.test(name));
  if (names.length > MAX_SKILLS) sources.findings.warn(path, `Only its first ${MAX_SKILLS} skills are read.`);
  return names.slice(0, MAX_SKILLS).map((name) => join(path, name));
}

function skillFileIn(folder: string, sources: Sources): string | undefined {
  const entries = sources.kind(folder) === 'folder' ? sources.names(folder, 'warning') : [];
  const name = entries?.find((entry) => entry.toLowerCase() === 'skill.md');
  return name && join(folder, name);
}
