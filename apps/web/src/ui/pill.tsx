import { ChevronDown } from 'lucide-react';
import type { ReactNode } from 'react';

/** The look of a composer's controls. */
export const PILL =
  'relative flex h-8 min-w-0 items-center gap-1 rounded-md px-2 text-xs font-medium text-muted hover:bg-wash hover:text-ink';

export function Chosen({ text }: { text: string }): ReactNode {
  return (
    <>
      <span className="truncate">{text}</span>
      <ChevronDown className="size-3" />
    </>
  );
}
