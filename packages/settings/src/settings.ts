import type { Agent, Config, TrustItem } from '@cadre/protocol';
import { readInstructions } from './claude/instructions.ts';
import { readSkills, type Skill } from './claude/skills.ts';
import { type Reading, readConfig } from './project-config.ts';
import { readRoster, withoutDenied } from './roster.ts';
import { Trust } from './trust.ts';

export interface Settings {
  /** Includes the project's content whether it is trusted or not. */
  config: Config;
  /** Disabled ones too: primary first, then team, then specialists. */
  agents: Agent[];
  /** The project's instruction files, ready for a system prompt. */
  instructions: string;
  skills: Skill[];
  /** With no items there is nothing to trust. */
  trust: { fingerprint: string; items: TrustItem[] };
  /** What was found and is not supported or could not be read. */
  warnings: string[];
  /** The values of all provider keys and tokens, and the addresses of notice services. */
  secrets: string[];
}

export function readSettings(reading: Reading): Settings {
  const { places, home, sources, project } = reading;
  sources.findings.include(home.sources.findings);
  const config = readConfig(reading);
  const agents = withoutDenied(readRoster(places, sources, project), config.security.deny);
  sources.findings.throwMistakes('invalid-config');
  const instructions = project ? readInstructions(project, places, sources) : '';
  const skills = readSkills(places, sources, project);
  const trust = (project?.trust ?? new Trust()).summary();
  const warnings = [...new Set(sources.findings.warnings)];
  return { config, agents, instructions, skills, trust, warnings, secrets: home.secrets };
}
