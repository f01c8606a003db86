import type { Project } from '@cadre/protocol';
import { CornerLeftUp, Folder, FolderGit2 } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { call } from '../api/client.ts';
import { useApi, useSearch, useTask } from '../api/queries.ts';
import { chosenProject } from '../api/workplace.ts';
import { useDebounced } from '../lib/debounce.ts';
import { useStore } from '../lib/store.ts';
import { Button } from '../ui/button.tsx';
import { Dialog } from '../ui/dialog.tsx';
import { Loaded } from '../ui/feedback.tsx';
import { Form, Input } from '../ui/form.tsx';
import { Badge } from '../ui/status.tsx';
import { folderWanted } from './navigation.ts';

function Subfolders({ path, onEnter }: { path: string; onEnter(path: string): void }): ReactNode {
  const { data, error } = useSearch('GET /folders', { query: { path } });
  return (
    <div className="h-64 overflow-y-auto rounded-lg border p-1">
      {error && <p className="p-2 wrap-break-word text-muted">{error.message}</p>}
      {data?.isPartial && data.folders.length === 0 && <p className="p-2 text-muted">No folder matches.</p>}
      {data?.parent && !data.isPartial && (
        <button type="button" className="row text-muted" onClick={() => onEnter(data.parent ?? path)}>
          <CornerLeftUp /> Up one folder
        </button>
      )}
      {data?.folders.map((folder) => (
        <button key={folder.path} type="button" className="row" onClick={() => onEnter(folder.path)}>
          {folder.isRepository ? <FolderGit2 className="text-accent" /> : <Folder className="text-muted" />}
          <span className="flex-1 truncate">{folder.name}</span>
          {folder.isRepository && <Badge>git</Badge>}
        </button>
      ))}
    </div>
  );
}

export function FolderForm({ onOpen }: { onOpen(cwd: string): void }): ReactNode {
  const projects = useApi('GET /projects', {});
  const [typed, setTyped] = useState<string>();
  const home = projects.data?.home ?? '';
  const expand = (path: string): string => path.trim().replace(/^~(?=$|\/)/, () => home) || home;
  const { startedIn, projects: known = [] } = projects.data ?? {};
  const first = startedIn && !known.some(({ path }) => path === startedIn) ? startedIn : home;
  const listed = expand(useDebounced(typed ?? first));
  const open = useTask((cwd: string) => call('GET /project', { query: { cwd } }));
  const enter = ({ path }: Project): void => {
    chosenProject.set(path);
    onOpen(path);
  };
  return (
    <Loaded query={projects}>
      {() => (
        <Form onSubmit={(text) => open.mutate(expand(text('path')), enter)}>
          <Input
            label="Folder"
            name="path"
            required
            spellCheck={false}
            value={typed ?? first}
            onChange={(event) => setTyped(event.target.value)}
          />
          <Subfolders path={listed} onEnter={setTyped} />
          <Button type="submit" look="primary" isBusy={open.isPending}>
            Open this folder
          </Button>
        </Form>
      )}
    </Loaded>
  );
}

export function FolderDialog(): ReactNode {
  const proceed = useStore(folderWanted);
  if (!proceed) return null;
  const open = (cwd: string): void => {
    folderWanted.set(null);
    proceed(cwd);
  };
  return (
    <Dialog title="Open a project" onClose={() => folderWanted.set(null)}>
      <FolderForm onOpen={open} />
    </Dialog>
  );
}
