import { FolderOpen } from 'lucide-react';
import type { ReactNode } from 'react';
import { Button } from '../ui/button.tsx';
import { Empty } from '../ui/feedback.tsx';
import { pickProject } from './navigation.ts';

export function NoProject(): ReactNode {
  return (
    <Empty icon={FolderOpen} title="No project is open">
      <Button onClick={pickProject}>Open a project</Button>
    </Empty>
  );
}
