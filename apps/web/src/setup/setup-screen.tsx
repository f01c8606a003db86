import type { ComponentType, ReactNode } from 'react';
import { useSearchParams } from 'wouter';
import { Body, Header } from '../ui/page.tsx';
import { NamesStep, ProjectStep, ProviderStep, type StepProps, TeamStep } from './steps.tsx';

const STEPS: { name: string; title: string; Step: ComponentType<StepProps> }[] = [
  { name: 'Model', title: 'Connect a model', Step: ProviderStep },
  { name: 'Names', title: 'Name your colleagues', Step: NamesStep },
  { name: 'Team', title: 'Choose who else is on the team', Step: TeamStep },
  { name: 'Project', title: 'Open a project', Step: ProjectStep },
];

export function SetupScreen(): ReactNode {
  const [search, setSearch] = useSearchParams();
  const current = Math.max(
    0,
    STEPS.findIndex(({ name }) => name.toLowerCase() === search.get('step')),
  );
  const setCurrent = (index: number): void => setSearch({ step: STEPS[index]?.name.toLowerCase() ?? '' });
  const step = STEPS[current];
  return (
    <>
      <Header title="Welcome to Cadre" />
      <Body key={current}>
        <nav aria-label="Steps" className="flex gap-2">
          {STEPS.map(({ name }, index) => (
            <button
              key={name}
              type="button"
              disabled={index > current}
              aria-current={index === current ? 'step' : undefined}
              onClick={() => setCurrent(index)}
              className="flex-1 border-t-2 pt-2 text-left text-xs font-medium text-muted enabled:border-accent aria-[current]:text-ink"
            >
              {name}
            </button>
          ))}
        </nav>
        <h2 className="text-2xl font-semibold tracking-tight">{step?.title}</h2>
        {step && <step.Step onNext={() => setCurrent(current + 1)} />}
      </Body>
    </>
  );
}
