import type { Project } from '@cadre/protocol';
import { type ReactNode, useState } from 'react';
import { toast } from 'sonner';
import { navigate } from 'wouter/use-browser-location';
import { call } from '../../api/client.ts';
import { queryClient, useTask } from '../../api/queries.ts';
import { chosenProject } from '../../api/workplace.ts';
import { Button } from '../../ui/button.tsx';
import { Confirm } from '../../ui/dialog.tsx';
import { Checkbox } from '../../ui/form.tsx';

async function removeProject({ path, name }: Project, withConversations: boolean): Promise<void> {
  await call('DELETE /project', { body: { cwd: path, withConversations } });
  // With none chosen, the first of the list is in view, which must not be this one.
  await queryClient.refetchQueries({ queryKey: ['GET /projects'] });
  chosenProject.set('');
  navigate('/');
  toast(`${name} is removed.`);
}

export function RemoveProject({ project }: { project: Project }): ReactNode {
  const [isAsking, setAsking] = useState(false);
  const [withConversations, setWithConversations] = useState(false);
  const remove = useTask(() => removeProject(project, withConversations));
  return (
    <>
      <Button look="danger" isBusy={remove.isPending} onClick={() => setAsking(true)}>
        Remove project
      </Button>
      {isAsking && (
        <Confirm
          title={`Remove ${project.name}?`}
          verb="Remove"
          onClose={() => setAsking(false)}
          onConfirm={() => remove.mutate()}
        >
          {project.isTour ? (
            <p>The sample’s files and conversations are deleted. The tour can be taken again.</p>
          ) : (
            <>
              <p>
                It leaves the list. Cadre forgets your trust in it and what it always allows there, and stops watching
                its pull requests. Your files and branches stay as they are.
              </p>
              <Checkbox checked={withConversations} onChange={(event) => setWithConversations(event.target.checked)}>
                Also delete its conversations and cards, and what was remembered from them
              </Checkbox>
            </>
          )}
        </Confirm>
      )}
    </>
  );
}
