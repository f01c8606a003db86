import type { Context } from '../installation.ts';
import { follow } from '../terminal/follow.ts';
import { tell } from '../terminal/output.ts';

export async function tour({ cadre }: Context, { json }: { json?: boolean }): Promise<void> {
  const { project, branch, requestId } = await cadre.startTour();
  tell(
    `A scripted tour: a script stands in for the model, and all else is real.\nThe sample repository is ${project}\n`,
    'bold',
  );
  await follow(cadre, [{ requestId }], json);
  tell(
    `\nSee the commits with \`git -C ${project} log -p ${branch}\`, or the whole conversation with \`cadre serve\`.`,
  );
}
