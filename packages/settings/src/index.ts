export { findCommand, type SlashCommand } from './claude/commands.ts';
export { mentionsIn } from './claude/instructions.ts';
export type { Skill } from './claude/skills.ts';
export { nextSlot, timingProblem } from './config/schedule.ts';
export { findPlaces, type Places } from './places.ts';
export type { Settings } from './settings.ts';
export { SettingsFiles } from './settings-files.ts';
