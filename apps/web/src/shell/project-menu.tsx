import { ChevronsUpDown, FolderOpen, Trash2 } from 'lucide-react';
import { lazy, type ReactNode, Suspense, useState } from 'react';
import { navigate } from 'wouter/use-browser-location';
import { useApi } from '../api/queries.ts';
import { chosenProject, useCwd } from '../api/workplace.ts';
import { folderName } from '../lib/format.ts';
import { pickProject } from '../navigation/navigation.ts';
import { Menu, MenuCheck, MenuItem, MenuRule } from '../ui/menu.tsx';

const RemovalDialog = lazy(async () => ({ default: (await import('../settings/project/removal.tsx')).RemovalDialog }));

export function switchProject(path: string): void {
  chosenProject.set(path);
  navigate('/');
}

export function ProjectMenu(): ReactNode {
  const cwd = useCwd();
  const projects = useApi('GET /projects', {}).data?.projects ?? [];
  const [isRemoving, setRemoving] = useState(false);
  const trigger = (
    <button type="button" className="row h-9 text-base font-semibold">
      <img src="/icon.svg" alt="Project:" className="size-5" />
      <span className="flex-1 truncate">{cwd ? folderName(cwd) : 'No project'}</span>
      <ChevronsUpDown className="size-3.5 text-muted" />
    </button>
  );
  return (
    <>
      <Menu trigger={trigger}>
        {projects.map(({ path, name }) => (
          <MenuCheck key={path} label={name} hint={path} isOn={path === cwd} onChange={() => switchProject(path)} />
        ))}
        {projects.length > 0 && <MenuRule />}
        <MenuItem onSelect={pickProject}>
          <FolderOpen /> Open a project…
        </MenuItem>
        {cwd && (
          <MenuItem onSelect={() => setRemoving(true)}>
            <Trash2 /> Remove this project…
          </MenuItem>
        )}
      </Menu>
      <Suspense>{cwd && isRemoving && <RemovalDialog cwd={cwd} onClose={() => setRemoving(false)} />}</Suspense>
    </>
  );
}
