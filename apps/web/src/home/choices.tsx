import type { Agent } from '@cadre/protocol';
import { ChevronDown, Folder, FolderOpen } from 'lucide-react';
import type { ComponentProps, ReactNode } from 'react';
import { useApi } from '../api/queries.ts';
import { chosenProject } from '../api/workplace.ts';
import { folderName } from '../lib/format.ts';
import { pickProject } from '../navigation/navigation.ts';
import { Avatar } from '../ui/avatar.tsx';
import { Menu, MenuCheck, MenuItem, MenuRule } from '../ui/menu.tsx';

function Chosen({
  icon,
  what,
  name,
  ...rest
}: { icon: ReactNode; what: string } & ComponentProps<'button'>): ReactNode {
  return (
    <button type="button" aria-label={`${what} ${name}`} className="row w-auto min-w-0 gap-1.5 font-medium" {...rest}>
      {icon}
      <span className="truncate">{name}</span>
      <ChevronDown className="size-3 text-muted" />
    </button>
  );
}

export function ProjectChoice({ cwd }: { cwd: string | undefined }): ReactNode {
  const projects = useApi('GET /projects', {}).data?.projects ?? [];
  const trigger = (
    <Chosen icon={<Folder className="text-muted" />} what="In" name={cwd ? folderName(cwd) : 'No project'} />
  );
  return (
    <Menu trigger={trigger}>
      {projects.map(({ path, name }) => (
        <MenuCheck key={path} label={name} hint={path} isOn={path === cwd} onChange={() => chosenProject.set(path)} />
      ))}
      {projects.length > 0 && <MenuRule />}
      <MenuItem onSelect={pickProject}>
        <FolderOpen /> Open a project…
      </MenuItem>
    </Menu>
  );
}

interface ColleagueChoiceProps {
  colleagues: Agent[];
  chosen: Agent;
  onChange(agentId: string): void;
}

export function ColleagueChoice({ colleagues, chosen, onChange }: ColleagueChoiceProps): ReactNode {
  return (
    <Menu trigger={<Chosen icon={<Avatar name={chosen.name} />} what="With" name={chosen.name} />}>
      {colleagues.map(({ id, name, role }) => (
        <MenuCheck key={id} label={name} hint={role} isOn={id === chosen.id} onChange={() => onChange(id)} />
      ))}
    </Menu>
  );
}
