import { sep } from 'node:path';
import { CadreError } from '@cadre/protocol';
import { fetchPage, isHostAllowed } from '@cadre/workspace';
import { findNamed } from '../router/roster.ts';
import { permit } from '../safety/permission.ts';
import { defineTool, text } from './tool.ts';

export const REACH_TOOLS = [
  defineTool({
    name: 'web_fetch',
    description: 'Fetch a web page as text.',
    args: () => ({ url: text() }),
    run({ url }, { run }) {
      const { allowHosts } = run.settings.config.security;
      return fetchPage(url, {
        allowHosts,
        signal: run.signal,
        // The key is the run's, so that one answer covers a host for the rest of it.
        permit: (host) =>
          permit(run, 'web_fetch', run.id, {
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
    async run({ name }, { run }) {
      const { skills } = run.settings;
      const skill = findNamed(skills, name, (candidate) => candidate.name);
      // A relative path also leads to them in a worktree.
      if (skill)
        return `${skill.read()}\n\nIts files are in ${skill.folder.replace(run.conversation.project + sep, '')}.`;
      throw new CadreError(
        'invalid-input',
        `There is no skill ${name}. Skills: ${skills.map((known) => known.name).join(', ') || 'none'}.`,
      );
    },
  }),
];
