import {
  AUTO_MODEL,
  type Conversation,
  type ConversationOptions,
  type Effort,
  MODES,
  type Mode,
  splitModel,
} from '@cadre/protocol';
import { ListChecks } from 'lucide-react';
import type { ReactNode } from 'react';
import { call } from '../api/client.ts';
import { useChoice } from '../api/queries.ts';
import { openThreads } from '../api/threads.ts';
import { AttemptsChoice } from '../attempts/attempts-choice.tsx';
import { dotted, sentence } from '../lib/format.ts';
import { useStore } from '../lib/store.ts';
import { Menu, MenuCheck, MenuRule } from '../ui/menu.tsx';
import { EffortOptions, ModelOptions } from '../ui/options.tsx';
import { Chosen, PILL } from '../ui/pill.tsx';
import { draftOf } from './draft.ts';

const MODE_HINTS: Record<Mode, string> = {
  solo: 'Starts no specialist or team',
  auto: "Delegates what is another role's work",
  deep: 'Splits the work among specialists, at full effort',
};

interface PickerProps {
  label: string;
  value: string | null;
  /** The value in short. */
  shown: string | null;
  onChange(value: string | null): void;
  children: ReactNode;
}

/** The browser's own select, lying unseen over a short label. */
function Picker({ label, value, shown, onChange, children }: PickerProps): ReactNode {
  return (
    <span className={`${PILL} has-focus-visible:outline-2`}>
      <Chosen text={shown ?? label} />
      <select
        aria-label={label}
        className="absolute inset-0 w-full opacity-0"
        value={value ?? ''}
        onChange={({ target }) => onChange(target.value || null)}
      >
        <option value="">Default</option>
        {children}
      </select>
    </span>
  );
}

function PlanFirst({ conversationId }: { conversationId: string }): ReactNode {
  const { planFirst } = draftOf(conversationId);
  const isOn = useStore(planFirst) === 'on';
  return (
    <button
      type="button"
      role="switch"
      aria-checked={isOn}
      title="For the next message, nothing is changed or run until you approve a plan"
      className={`${PILL} shrink-0 aria-checked:bg-accent/10 aria-checked:text-accent`}
      onClick={() => planFirst.set(isOn ? 'off' : 'on')}
    >
      <ListChecks className="size-3.5" />
      Plan first
    </button>
  );
}

export function Controls({ conversation }: { conversation: Conversation }): ReactNode {
  const { id } = conversation;
  const skipGate = useStore(draftOf(id).skipGate);
  const save = async (body: ConversationOptions): Promise<void> => {
    const saved = await call('PATCH /conversations/:id', { id, body });
    openThreads.get(id)?.learn(saved);
  };
  const [pickedModel, setModel] = useChoice(id, conversation.pickedModel, (model) => save({ model }));
  const [pickedEffort, setEffort] = useChoice(id, conversation.pickedEffort, (effort) => save({ effort }));
  const [mode, setMode] = useChoice(id, conversation.mode, (mode) => save({ mode }));
  const [delegate, setDelegate] = useChoice(id, conversation.delegate, (delegate) => save({ delegate }));
  const trigger = (
    <button type="button" className={PILL}>
      <Chosen text={dotted(`${sentence(mode)} mode`, delegate && 'Delegate', skipGate && 'No gate')} />
    </button>
  );
  return (
    <>
      <Picker
        label="Model"
        value={pickedModel}
        shown={pickedModel === AUTO_MODEL ? 'Routed' : pickedModel && splitModel(pickedModel).model}
        onChange={setModel}
      >
        <option value={AUTO_MODEL}>Route each request</option>
        <ModelOptions current={pickedModel === AUTO_MODEL ? null : pickedModel} />
      </Picker>
      <Picker
        label="Effort"
        value={pickedEffort}
        shown={pickedEffort && `Effort: ${pickedEffort}`}
        onChange={(effort) => setEffort(effort as Effort | null)}
      >
        <EffortOptions />
      </Picker>
      <Menu trigger={trigger}>
        {MODES.map((name) => (
          <MenuCheck
            key={name}
            label={sentence(name)}
            hint={MODE_HINTS[name]}
            isOn={name === mode}
            onChange={() => setMode(name)}
          />
        ))}
        <MenuRule />
        <MenuCheck label="Delegate" hint="Only coordinates and reads" isOn={delegate} onChange={setDelegate} />
        <MenuCheck
          label="Skip the gate"
          hint="For the next message, work lands unchecked"
          isOn={skipGate}
          onChange={draftOf(id).skipGate.set}
        />
      </Menu>
      <PlanFirst conversationId={id} />
      <AttemptsChoice draftId={id} />
    </>
  );
}
