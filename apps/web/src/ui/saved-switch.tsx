import { type ReactNode, useId } from 'react';
import { useChoice } from '../api/queries.ts';
import { Switch } from './form.tsx';

interface SavedSwitchProps {
  label: string;
  isOn: boolean;
  save(isOn: boolean): Promise<unknown>;
}

export function SavedSwitch({ label, isOn, save }: SavedSwitchProps): ReactNode {
  const [shown, choose] = useChoice(useId(), isOn, save);
  return <Switch label={label} isOn={shown} onChange={choose} />;
}
