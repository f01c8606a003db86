import { type ReactNode, useState } from 'react';
import { toast } from 'sonner';
import { navigate } from 'wouter/use-browser-location';
import { call } from '../../api/client.ts';
import { rereadRoute, useTask } from '../../api/queries.ts';
import { chosenProject, useProject } from '../../api/workplace.ts';
import { folderName } from '../../lib/format.ts';
import { beginWaiting } from '../../navigation/waiting.ts';
import { Button } from '../../ui/button.tsx';
import { Confirm } from '../../ui/dialog.tsx';
import { Checkbox } from '../../ui/form.tsx';
import { Section } from '../../ui/page.tsx';

async function removeProject(cwd: string, withConversations: boolean): Promise<void> {
  const isAwaited = beginWaiting();
  await call('DELETE /project', { body: { cwd, withConversations } });
  // With none chosen, the first of the list is in view, which must not be this one.
  await rereadRoute('GET /projects');
  if (chosenProject.get() === cwd) chosenProject.set('');
  if (isAwaited()) navigate('/');
  toast(`${folderName(cwd)} is removed.`);
}

/** Needs nothing but the path, so that a project whose settings are broken or whose folder is gone can be removed. */
export function RemovalDialog({ cwd, onClose }: { cwd: string; onClose(): void }): ReactNode {
  const isTour = useProject(cwd)?.isTour;
  const [withConversations, setWithConversations] = useState(false);
  const remove = useTask(() => removeProject(cwd, withConversations));
  return (
    <Confirm title={`Remove ${folderName(cwd)}?`} verb="Remove" onClose={onClose} onConfirm={() => remove.mutate()}>
      {isTour ? (
        <p>The sample’s files and conversations are deleted. The tour can be taken again.</p>
      ) : (
        <>
          <p>
            It leaves the list. Cadre forgets your trust in it and what it always allows there, and stops watching its
            pull requests. Your files and branches stay as they are.
          </p>
          <Checkbox checked={withConversations} onChange={(event) => setWithConversations(event.target.checked)}>
            Also delete its conversations and cards, and what was remembered from them
          </Checkbox>
        </>
      )}
    </Confirm>
  );
}

export function Removal({ cwd }: { cwd: string }): ReactNode {
  const [isAsking, setAsking] = useState(false);
  const hint = useProject(cwd)?.isTour ? 'The sample goes with its files.' : 'Your files are not touched.';
  return (
    <Section title="Remove" hint={hint}>
      <Button look="danger" onClick={() => setAsking(true)}>
        Remove project
      </Button>
      {isAsking && <RemovalDialog cwd={cwd} onClose={() => setAsking(false)} />}
    </Section>
  );
}
