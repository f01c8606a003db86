import { Switch as RadixSwitch } from 'radix-ui';
import { type ComponentProps, type ReactNode, useId } from 'react';

interface FormProps {
  /** `text` gives a field's value without surrounding spaces. */
  onSubmit(text: (name: string) => string, data: FormData): void;
  children: ReactNode;
}

export function Form({ onSubmit, children }: FormProps): ReactNode {
  return (
    <form
      className="space-y-4"
      onSubmit={(event) => {
        event.preventDefault();

        const data = new FormData(event.currentTarget);
        onSubmit((name) => String(data.get(name) ?? '').trim(), data);
      }}
    >
      {children}
    </form>
  );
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
  return <Field {...{ label, hint }}>{(props) => <input autoComplete="off" {...props} {...rest} />}</Field>;
}

export function TextArea({ label, hint, ...rest }: Labelled & ComponentProps<'textarea'>): ReactNode {
  return <Field {...{ label, hint }}>{(props) => <textarea rows={3} {...props} {...rest} />}</Field>;
}

export function Select({ label, hint, ...rest }: Labelled & ComponentProps<'select'>): ReactNode {
  return <Field {...{ label, hint }}>{(props) => <select {...props} {...rest} />}</Field>;
}

export function Checkbox({ children, ...rest }: ComponentProps<'input'>): ReactNode {
  return (
    <label className="flex min-h-7 items-center gap-2">
      <input type="checkbox" className="size-4 shrink-0 accent-brand" {...rest} />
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
      className="h-5 w-8.5 shrink-0 rounded-full bg-muted/50 p-0.5 transition-colors data-[state=checked]:bg-brand"
    >
      <RadixSwitch.Thumb className="block size-4 rounded-full bg-white transition-transform data-[state=checked]:translate-x-3.5" />
    </RadixSwitch.Root>
  );
}
