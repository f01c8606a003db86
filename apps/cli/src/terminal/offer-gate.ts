import type { Cadre } from '@cadre/core';
import { confirm } from './ask.ts';
import { tell } from './output.ts';

export async function offerGate({ projects }: Cadre, cwd: string, canAsk: boolean): Promise<void> {
  const commands = await projects.suggestedGate(cwd);
  if (commands.length === 0) return;
  tell(
    `This project has no gate, so work lands unchecked. These commands would make one:\n${commands.map((line) => `    ${line}`).join('\n')}`,
    'yellow',
  );
  if (!canAsk) return tell('Put them under agent.verifyCommands in .cadre/config.yaml, then run `cadre trust`.');
  const accepted = await confirm('Save them in .cadre/config.yaml, and run them before any work lands?');
  if (accepted !== undefined) await projects.setGate(cwd, accepted ? commands : []);
  if (accepted) tell('Saved. `cadre doctor --gate` tries them on your files as they are.', 'dim');
}
