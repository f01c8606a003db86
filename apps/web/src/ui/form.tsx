import { Switch as RadixSwitch } from 'radix-ui';
import { type ChangeEvent, type ComponentProps, createContext, type ReactNode, use, useId } from 'react';
import { useKept } from '../lib/kept.ts';

const KeptAs = createContext<string | undefined>(undefined);

interface FormProps {
  /** Under this key, what is entered in its named fields outlives leaving and a reload. Passwords are not kept. */
  keptAs?: string;
  /** `text` gives a field's value without surrounding spaces. */
  onSubmit(text: (name: string) => string, data: FormData): void;
  children: ReactNode;
}

export function Form({ keptAs, onSubmit, children }: FormProps): ReactNode {
  return (
    <form
      className="space-y-4"
      onSubmit={(event) => {
        event.preventDefault();

        const data = new FormData(event.currentTarget);
        const text = (name: string): string => String(data.get(name) ?? '').trim();
        onSubmit(text, data);
      }}
    >
      <KeptAs value={keptAs}>{children}</KeptAs>
    </form>
  );
}

type Entered = Pick<ComponentProps<'input'>, 'name' | 'type' | 'value' | 'defaultValue' | 'checked' | 'defaultChecked'>;

/** In a form that is kept, takes control of a field that nobody else controls. */
function useKeptField<Props extends Entered & { onChange?(event: ChangeEvent): void }>(props: Props): Props {
  const key = use(KeptAs);
  const [kept, keep] = useKept<Record<string, string | boolean>>(key ?? '', {});
  const { name, type, value, onChange } = props;
  const [now, atFirst, slot] =
    type === 'checkbox'
      ? (['checked', 'defaultChecked', `${name} ${value}`] as const)
      : (['value', 'defaultValue', `${name}`] as const);
  if (!key || !name || type === 'password' || props[now] !== undefined) return props;
  return {
    ...props,
    [atFirst]: undefined,
    [now]: kept[slot] ?? props[atFirst] ?? '',
    onChange(event: ChangeEvent<HTMLInputElement>): void {
      keep({ ...kept, [slot]: event.target[now] });
      onChange?.(event);
    },
  };
}

interface Labelled {
  label: string;
  hint?: string;
}

interface ControlProps {
  id: string;
  className: string;
  'aria-describedby'?: string;
}

function Field({ label, hint, children }: Labelled & { children(props: ControlProps): ReactNode }): ReactNode {
  const id = useId();
  return (
    <div className="grid min-w-0 content-start gap-1.5">
      <label htmlFor={id} className="font-medium">
        {label}
      </label>
      {children({ id, className: 'control', 'aria-describedby': hint && `${id}-hint` })}
      {hint && (
        <p id={`${id}-hint`} className="text-xs text-muted">
          {hint}
        </p>
      )}
    </div>
  );
}

export function Input({ label, hint, ...rest }: Labelled & ComponentProps<'input'>): ReactNode {
  const field = useKeptField(rest);
  return <Field {...{ label, hint }}>{(props) => <input autoComplete="off" {...props} {...field} />}</Field>;
}

export function TextArea({ label, hint, ...rest }: Labelled & ComponentProps<'textarea'>): ReactNode {
  const field = useKeptField(rest);
  return <Field {...{ label, hint }}>{(props) => <textarea rows={3} {...props} {...field} />}</Field>;
}

export function Select({ label, hint, ...rest }: Labelled & ComponentProps<'select'>): ReactNode {
  const field = useKeptField(rest);
  return <Field {...{ label, hint }}>{(props) => <select {...props} {...field} />}</Field>;
}

export function Checkbox({ children, ...rest }: ComponentProps<'input'>): ReactNode {
  const field = useKeptField({ ...rest, type: 'checkbox' });
  return (
    <label className="flex min-h-7 items-center gap-2">
      <input className="size-4 shrink-0 accent-brand" {...field} />
      {children}
    </label>
  );
}

export function Columns({ children }: { children: ReactNode }): ReactNode {
  return <div className="grid gap-4 sm:grid-cols-2">{children}</div>;
}

export function Switch({
  label,
  isOn,
  onChange,
}: {
  label: string;
  isOn: boolean;
  onChange(isOn: boolean): void;
}): ReactNode {
  return (
    <RadixSwitch.Root
      aria-label={label}
      checked={isOn}
      onCheckedChange={onChange}
      className="h-5 w-8.5 shrink-0 rounded-full bg-muted/50 p-0.5 transition-colors outline-offset-2 data-[state=checked]:bg-brand"
    >
      <RadixSwitch.Thumb className="block size-4 rounded-full bg-white transition-transform data-[state=checked]:translate-x-3.5" />
    </RadixSwitch.Root>
  );
}
