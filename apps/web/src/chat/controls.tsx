import {
  AUTO_MODEL,
  type Conversation,
  type ConversationOptions,
  type Effort,
  MODES,
  type Mode,
} from '@cadre/protocol';
import { ChevronDown } from 'lucide-react';
import type { ReactNode } from 'react';
import { useAction } from '../api/queries.ts';
import { dotted, sentence } from '../lib/format.ts';
import { Menu, MenuCheck, MenuRule } from '../ui/menu.tsx';
import { EffortOptions, ModelOptions } from '../ui/options.tsx';

const MODE_HINTS: Record<Mode, string> = {
  solo: 'Does all the work itself',
  auto: "Delegates what is another role's work",
  deep: 'Splits the work among specialists, at full effort',
};

const PILL = 'h-8 rounded-md pr-6 pl-2 text-xs font-medium text-muted hover:bg-wash hover:text-ink';
const CHEVRON = <ChevronDown className="pointer-events-none absolute top-2.5 right-1.5 size-3 text-muted" />;

interface PickerProps {
  label: string;
  value: string | null;
  onChange(value: string | null): void;
  children: ReactNode;
}

function Picker({ label, value, onChange, children }: PickerProps): ReactNode {
  return (
    <span className="relative">
      <select
        aria-label={label}
        className={`${PILL} field-sizing-content max-w-44 appearance-none truncate`}
        value={value ?? ''}
        onChange={(event) => onChange(event.target.value || null)}
      >
        <option value="">Default {label.toLowerCase()}</option>
        {children}
      </select>
      {CHEVRON}
    </span>
  );
}

interface ControlsProps {
  conversation: Conversation;
  skipGate: boolean;
  onSkipGate(skipGate: boolean): void;
}

export function Controls({ conversation, skipGate, onSkipGate }: ControlsProps): ReactNode {
  const { id, mode, delegate, pickedModel, pickedEffort } = conversation;
  const patch = useAction('PATCH /conversations/:id');
  const set = (body: ConversationOptions): void => patch.mutate({ id, body });
  const trigger = (
    <button type="button" className={`${PILL} relative`}>
      {dotted(`${sentence(mode)} mode`, delegate && 'Delegate', skipGate && 'No gate')}
      {CHEVRON}
    </button>
  );
  return (
    <>
      <Picker label="Model" value={pickedModel} onChange={(model) => set({ model })}>
        <option value={AUTO_MODEL}>Route each request</option>
        <ModelOptions current={pickedModel === AUTO_MODEL ? null : pickedModel} />
      </Picker>
      <Picker label="Effort" value={pickedEffort} onChange={(effort) => set({ effort: effort as Effort | null })}>
        <EffortOptions />
      </Picker>
      <Menu trigger={trigger}>
        {MODES.map((name) => (
          <MenuCheck
            key={name}
            label={sentence(name)}
            hint={MODE_HINTS[name]}
            isOn={name === mode}
            onChange={() => set({ mode: name })}
          />
        ))}
        <MenuRule />
        <MenuCheck
          label="Delegate"
          hint="Only coordinates and reads"
          isOn={delegate}
          onChange={(isOn) => set({ delegate: isOn })}
        />
        <MenuCheck
          label="Skip the gate"
          hint="For the next message, work lands unchecked"
          isOn={skipGate}
          onChange={onSkipGate}
        />
      </Menu>
    </>
  );
}
