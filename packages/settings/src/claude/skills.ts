import { basename, dirname, join } from 'node:path';
import { foldId, oneLine } from '../agents/agent-file.ts';
import { booleanOf } from '../files/fields.ts';
import type { Sources } from '../files/sources.ts';
import type { Places } from '../places.ts';
import type { Project } from '../project.ts';
import { Frontmatter } from './frontmatter.ts';

const MAX_SKILLS = 200;
const MAX_DESCRIPTION_CHARS = 1536;
const UNSUPPORTED = [
  'allowed-tools',
  'disallowed-tools',
  'model',
  'effort',
  'context',
  'agent',
  'background',
  'hooks',
  'paths',
];

export interface Skill {
  name: string;
  description: string;
  folder: string;
  /** Its body. */
  read(): string;
}

/** The user's skills and the project's. Of two with one name, the one nearer to the project stands. */
export function readSkills(places: Places, sources: Sources, project: Project | undefined): Skill[] {
  const skills = [
    ...readFolder(join(places.userHome, '.claude', 'skills'), sources),
    ...(project?.claudeFolders ?? []).flatMap((folder) => readFolder(join(folder, 'skills'), sources, project)),
  ];
  return [...new Map(skills.map((skill) => [foldId(skill.name), skill])).values()];
}

function readFolder(top: string, sources: Sources, project?: Project): Skill[] {
  const names = (sources.names(top, 'warning') ?? []).filter((name) => !/^readme\b|\.json$/i.test(name));
  if (names.length > MAX_SKILLS) sources.findings.warn(top, `Only its first ${MAX_SKILLS} skills are read.`);
  return names.slice(0, MAX_SKILLS).flatMap((name) => {
    const folder = join(top, name);
    const entries = sources.kind(folder) === 'folder' ? sources.names(folder, 'warning') : [];
    const fileName = entries?.find((entry) => entry.toLowerCase() === 'skill.md');
    if (!fileName) {
      sources.findings.warn(folder, 'It is not read: a skill is a folder with a SKILL.md.');
      return [];
    }
    const file = join(folder, fileName);
    const text = project ? project.promptText(file) : sources.text(file, 'warning');
    return (text !== undefined && parseSkill(file, text, (message) => sources.findings.warn(file, message))) || [];
  });
}

function parseSkill(file: string, text: string, warn: (message: string) => void): Skill | undefined {
  const front = new Frontmatter(text);
  const { body } = front;
  if (booleanOf(front.text('disable-model-invocation')) === true) {
    warn('It is not offered: it says disable-model-invocation, and in Cadre only a model loads a skill.');
    return undefined;
  }
  const ignored = UNSUPPORTED.filter((key) => front.values(key).length > 0);
  if (ignored.length > 0) warn(`Cadre does not apply its ${ignored.join(', ')}.`);
  if (/(^|\s)!`[^`]+`/.test(body)) warn('The commands embedded in it are not run; the agent sees them as text.');
  const firstParagraph = body
    .replace(/^#+ .*$/gm, '')
    .trim()
    .split(/\n\s*\n/, 1)[0];
  const description = oneLine(`${front.text('description') ?? firstParagraph} ${front.text('when_to_use') ?? ''}`);
  const folder = dirname(file);
  return {
    name: oneLine(front.text('name') ?? basename(folder)).normalize(),
    description: description.slice(0, MAX_DESCRIPTION_CHARS).toWellFormed(),
    folder,
    read: () => body,
  };
}
