import { RefreshCw } from 'lucide-react';
import type { ReactNode } from 'react';
import { toast } from 'sonner';
import { call } from '../api/client.ts';
import { useTask } from '../api/queries.ts';
import { plural } from '../lib/format.ts';
import { Button } from '../ui/button.tsx';

/** Asks the forge about the open pull requests of a project, or of all. */
export function CheckNow({ cwd }: { cwd?: string }): ReactNode {
  const { mutate, isPending } = useTask(async () => {
    const { requestIds, waiting, problems } = await call('POST /pull-requests/sync', { body: { cwd } });
    const news = requestIds.length + waiting.length;
    if (problems.length > 0) toast.error([...new Set(problems)].slice(0, 3).join(' '));
    else if (news > 0) toast(`Checked. There is news for ${plural(news, 'conversation')}.`);
    else toast('Checked. There is nothing new to act on.');
  });
  return (
    <Button look="quiet" icon={RefreshCw} isBusy={isPending} onClick={() => mutate()}>
      Check now
    </Button>
  );
}
