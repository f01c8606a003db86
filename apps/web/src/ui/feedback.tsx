import { CircleAlert, Info, type LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import { isSettingsMistake } from '../api/client.ts';
import { reread } from '../api/queries.ts';
import { classes } from '../lib/format.ts';
import { Actions, Button, Spinner } from './button.tsx';
import { TONES, type Tone } from './status.tsx';

/** A message of Cadre's, in which backticks mark commands and names. */
export function Worded({ text }: { text: string }): ReactNode {
  return text.split(/`([^`\n]+)`/).map((part, position) =>
    position % 2 ? (
      // biome-ignore lint/suspicious/noArrayIndexKey: the parts have no identity but their order
      <code key={position} className="text-xs font-semibold">
        {part}
      </code>
    ) : (
      part
    ),
  );
}

export function Notice({
  tone,
  actions,
  children,
}: {
  tone: Tone;
  actions?: ReactNode;
  children: ReactNode;
}): ReactNode {
  const Icon = tone === 'bad' || tone === 'warn' ? CircleAlert : Info;
  return (
    <div
      role={tone === 'bad' ? 'alert' : 'status'}
      className={classes('flex flex-wrap items-center gap-x-3 gap-y-2 rounded-lg px-3 py-2', TONES[tone].fill)}
    >
      <div className="flex min-w-0 flex-[1_1_16rem] gap-2">
        <Icon className={classes('mt-px', TONES[tone].text)} />
        <div className="min-w-0 wrap-break-word whitespace-pre-wrap">
          {typeof children === 'string' ? <Worded text={children} /> : children}
        </div>
      </div>
      {actions && <Actions>{actions}</Actions>}
    </div>
  );
}

export function Empty({
  icon: Icon,
  title,
  children,
}: {
  icon: LucideIcon;
  title: string;
  children?: ReactNode;
}): ReactNode {
  return (
    <div className="mx-auto grid max-w-sm justify-items-center gap-2 px-4 py-20 text-center text-muted">
      <Icon className="size-7" />
      <h2 className="text-base font-medium text-ink">{title}</h2>
      {children}
    </div>
  );
}

export function Loading(): ReactNode {
  return (
    <div role="status" className="flex items-center justify-center gap-2 p-8 text-muted">
      <Spinner /> Loading…
    </div>
  );
}

interface LoadedProps<Data> {
  query: { data: Data | undefined; error: Error | null };
  onRetry?(): void;
  children(data: Data): ReactNode;
}

/** Shows a query's data, or that it is loading, or why it failed. */
export function Loaded<Data>({ query, onRetry = () => reread(), children }: LoadedProps<Data>): ReactNode {
  if (query.data !== undefined) return children(query.data);
  if (!query.error) return <Loading />;
  if (isSettingsMistake(query.error)) return <p className="text-muted">This appears once the settings are mended.</p>;
  return (
    <div className="p-4">
      <Notice tone="bad" actions={<Button onClick={onRetry}>Try again</Button>}>
        {query.error.message}
      </Notice>
    </div>
  );
}
