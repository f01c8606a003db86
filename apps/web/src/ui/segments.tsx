import type { LucideIcon } from 'lucide-react';
import { type ReactNode, useId } from 'react';

interface SegmentsProps<Value> {
  label: string;
  value: Value;
  options: { value: Value; name: string; icon: LucideIcon }[];
  onChange(value: Value): void;
}

/** One of a few choices, all in view. */
export function Segments<Value extends string>({ label, value, options, onChange }: SegmentsProps<Value>): ReactNode {
  const group = useId();
  return (
    <div role="radiogroup" aria-label={label} className="inline-flex shrink-0 rounded-lg bg-wash p-0.5">
      {options.map((option) => (
        <label
          key={option.value}
          className="relative flex h-7 items-center gap-1.5 rounded-md px-2.5 text-xs font-medium text-muted hover:text-ink has-checked:bg-card has-checked:text-ink has-checked:shadow-xs has-focus-visible:outline-2"
        >
          <input
            type="radio"
            name={group}
            className="absolute inset-0 size-full cursor-pointer opacity-0"
            checked={option.value === value}
            onChange={() => onChange(option.value)}
          />
          <option.icon className="size-3.5" />
          {option.name}
        </label>
      ))}
    </div>
  );
}
