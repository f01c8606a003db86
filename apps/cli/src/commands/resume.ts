import type { Context } from '../installation.ts';
import { follow } from '../terminal/follow.ts';

export async function resume(
  { cadre }: Context,
  { yes, raise, json }: { yes?: boolean; raise?: boolean; json?: boolean },
): Promise<void> {
  const requestIds = await cadre.requests.takeUpLeft({ approveAll: yes, raise });
  await follow(
    cadre,
    requestIds.map((requestId) => ({ requestId })),
    json,
  );
}
