import { sep } from 'node:path';
import type { Agent, Config, TrustItem } from '@cadre/protocol';
import { readCommands, type SlashCommand } from './claude/commands.ts';
import { type Instructions, readInstructions } from './claude/instructions.ts';
import { readClaudeSetup, userFilesOf } from './claude/setup.ts';
import { shelvesOf } from './claude/shelves.ts';
import { readSkillFiles, type Skill, skillsOf } from './claude/skills.ts';
import { NONE_APPLIES } from './files/findings.ts';
import { type Reading, readConfig } from './project-config.ts';
import { readRoster, withoutDenied, withTemplates } from './roster.ts';
import { Trust } from './trust.ts';

export interface Settings {
  /** Includes the project's content whether it is trusted or not. */
  config: Config;
  /** Disabled ones too: primary first, then team, then specialists. */
  agents: Agent[];
  /** The user's and the project's instruction files, ready for a system prompt. */
  instructions: string;
  instructionsAround: Instructions['around'];
  skills: Skill[];
  commands: SlashCommand[];
  /** With no items there is nothing to trust. */
  trust: { fingerprint: string; items: TrustItem[] };
  /** What was found and is not supported or could not be read. */
  warnings: string[];
  /** What is left of files that are meant for Claude Code. It would be the same at every start, so only doctor says it. */
  unapplied: string[];
  /** The values of all provider keys and tokens, and the addresses of notice services. */
  secrets: string[];
}

export function readSettings(reading: Reading): Settings {
  const { places, env, home, sources, project } = reading;
  const { findings } = sources;
  findings.include(home.sources.findings);
  const user = home.config.claudeCode.userFiles ? userFilesOf(places, env) : undefined;
  const setup = readClaudeSetup(user, project, sources);
  const config = readConfig(reading, setup);
  const written = readRoster(places, sources, project, shelvesOf('agents', setup, project));
  const roster = withTemplates(written, config.agent.reviewers, places, sources);
  findings.throwMistakes('invalid-config');
  const instructions = project && readInstructions(setup.userFolder, { project, places, sources });
  const skills = shelvesOf('skills', setup, project).flatMap((shelf) => readSkillFiles(shelf, sources));
  const commands = readCommands({ shelves: shelvesOf('commands', setup, project), skills, project }, places, sources);

  const usersOwn = user ? [user.folder + sep, user.state, ...setup.plugins.map(({ root }) => root)] : [];
  // A broken file is said at every start, since its deny rules and hooks are lost with it.
  const isForDoctor = (warning: string): boolean =>
    usersOwn.some((place) => warning.startsWith(place)) && !warning.includes(NONE_APPLIES);
  const warnings = [...new Set(findings.warnings)];
  return {
    config,
    agents: withoutDenied(roster, config.security.deny),
    instructions: instructions?.always ?? '',
    instructionsAround: (path) => instructions?.around(path) ?? [],
    skills: skillsOf(skills),
    commands,
    trust: (project?.trust ?? new Trust()).summary(),
    warnings: warnings.filter((warning) => !isForDoctor(warning)),
    unapplied: [...new Set([...warnings.filter(isForDoctor), ...findings.unapplied])],
    secrets: home.secrets,
  };
}
