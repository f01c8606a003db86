import { MOST_ATTEMPTS } from '@cadre/protocol';
import { Split } from 'lucide-react';
import type { ReactNode } from 'react';
import { plural } from '../lib/format.ts';
import { Menu, MenuCheck, MenuRule } from '../ui/menu.tsx';
import { useModels } from '../ui/options.tsx';
import { PILL } from '../ui/pill.tsx';
import { useWantedAttempts } from './wanted.ts';

const COUNTS = [2, 3, 5];

function Models({ picked, onChange }: { picked: string[]; onChange(models: string[]): void }): ReactNode {
  return useModels(picked).map((model) => (
    <MenuCheck
      key={model}
      label={model}
      staysOpen
      isOn={picked.includes(model)}
      onChange={(isOn) =>
        onChange(isOn ? [...picked, model].slice(-MOST_ATTEMPTS) : picked.filter((each) => each !== model))
      }
    />
  ));
}

export function AttemptsChoice({ draftId }: { draftId: string }): ReactNode {
  const [wanted, setWanted] = useWantedAttempts(draftId);
  const picked = Array.isArray(wanted) ? wanted : [];
  const trigger = (
    <button
      type="button"
      title="The next message is done several times, and the best work that passes the gate lands"
      data-on={wanted}
      className={`${PILL} shrink-0 data-on:bg-accent/10 data-on:text-accent`}
    >
      <Split className="size-3.5" />
      {wanted ? plural(picked.length || Number(wanted), 'attempt') : 'Attempts'}
    </button>
  );
  return (
    <Menu trigger={trigger}>
      <MenuCheck label="Once" isOn={!wanted} onChange={() => setWanted(undefined)} />
      {COUNTS.map((count) => (
        <MenuCheck key={count} label={`${count} times`} isOn={wanted === count} onChange={() => setWanted(count)} />
      ))}
      <MenuRule />
      <p className="px-2 py-1 text-xs text-muted">Or once on each of these</p>
      <Models picked={picked} onChange={(models) => setWanted(models.length > 0 ? models : undefined)} />
    </Menu>
  );
}
