import { type AutomationConfig, CadreError } from '@cadre/protocol';
import type { HomeConfig } from '../config/home-config.ts';
import { quote, suggest } from '../files/nearest.ts';
import { Sources } from '../files/sources.ts';
import { labelOf } from '../files/validate.ts';

function writtenAutomation(name: string, { layer }: HomeConfig): AutomationConfig {
  const { automations = {} } = layer.content;
  const written = Object.hasOwn(automations, name) ? automations[name] : undefined;
  if (written) return written;
  const names = Object.keys(automations);
  const cure = names.length > 0 ? suggest(name, names) : `Add one in the web app, or in ${layer.file}.`;
  throw new CadreError('not-found', `There is no automation ${quote(name)}. ${cure}`);
}

export function runnableAutomation(name: string, home: HomeConfig): AutomationConfig {
  const written = writtenAutomation(name, home);
  const automation = Object.hasOwn(home.config.automations, name) ? home.config.automations[name] : undefined;
  if (automation && new Sources().kind(automation.project) === 'folder') return automation;
  const path = ['automations', name, 'project'];
  const project = automation?.project ?? written.project;
  throw new CadreError(
    'invalid-config',
    `${home.layer.placeOf(path)}: ${labelOf(path)} names ${project}, which is not a folder.`,
  );
}
