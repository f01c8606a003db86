import { sep } from 'node:path';
import { CadreError } from '@cadre/protocol';
import { fetchPage, isHostAllowed } from '@cadre/workspace';
import { findNamed } from '../requests/roster.ts';
import { permit } from './permission.ts';
import { defineTool, text } from './tool.ts';

export const REACH_TOOLS = [
  defineTool({
    name: 'web_fetch',
    description: 'Fetch a web page as text.',
    args: () => ({ url: text() }),
    needs: ['actor', 'settings'],
    assess: async () => ({ isPermittedLater: true }),
    run({ url }, kit) {
      const { allowHosts } = kit.settings.config.security;
      return fetchPage(url, {
        allowHosts,
        signal: kit.actor.signal,
        // The key is the run's, so that one answer covers a host for the rest of it.
        permit: (host) =>
          permit(kit, 'web_fetch', kit.actor.id, {
            subject: host,
            detail: url,
            why: isHostAllowed(allowHosts, host) ? undefined : `It reaches a new host, ${host}.`,
          }),
      });
    },
  }),
  defineTool({
    name: 'load_skill',
    description: 'Read the instructions of a listed skill.',
    args: () => ({ name: text() }),
    needs: ['actor', 'settings'],
    async run({ name }, { actor, settings: { skills } }) {
      const skill = findNamed(skills, name, (candidate) => candidate.name);
      // A relative path also leads to them in a worktree.
      if (skill)
        return `${skill.read()}\n\nIts files are in ${skill.folder.replace(actor.conversation.project + sep, '')}.`;
      throw new CadreError(
        'invalid-input',
        `There is no skill ${name}. Skills: ${skills.map((known) => known.name).join(', ') || 'none'}.`,
      );
    },
  }),
];
