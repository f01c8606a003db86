// biome-ignore-all lint/suspicious/noTemplateCurlyInString: config files write variables this way
import { createRequire } from 'node:module';
import { expect, it } from 'vitest';
import { scratch } from '../scratch.fixture.ts';

const configWith = (...lines) => scratch({ 'home/config.yaml': `automations:\n  a:\n    ${lines.join('\n    ')}` });
const onSchedule = (schedule) => ['project: ~/shop', 'message: Go.', `schedule: "${schedule}"`];

it('loads the cron library only for a schedule', () => {
  const isLoaded = () => Object.keys(createRequire(import.meta.url).cache).some((path) => path.includes('croner'));
  configWith('project: ~/shop', 'label: cadre').load();
  expect(isLoaded()).toBe(false);
  configWith(...onSchedule('0 3 29 2 *')).load();
  expect(isLoaded()).toBe(true);
});

it.each([
  [onSchedule('0 0 3 * * *'), ':5: automations.a.schedule must be five fields'],
  [onSchedule('@daily'), ':5: automations.a.schedule must be five fields'],
  [onSchedule('0 25 * * *'), ':5: automations.a.schedule has a value that cannot be read'],
  [onSchedule('0 3 31 2 *'), ':5: automations.a.schedule names a day that never comes.'],
  [[...onSchedule('0 3 * * *'), 'timezone: Berlin'], ':6: automations.a.timezone must be the name of a time zone'],
  [[...onSchedule('0 3 * * *'), 'label: b'], ':6: automations.a.label cannot be set together'],
  [['label: b', 'project: shop'], ':4: automations.a.project must be a full path'],
  [['project: /shop'], ':2: automations.a needs a schedule or a label.'],
  [['project: /shop', 'schedule: 0 3 * * *'], ':2: automations.a needs a message'],
])('%j is refused with its line', (lines, expected) => {
  expect(configWith(...lines).mistakes()).toEqual([expect.stringContaining(`home/config.yaml${expected}`)]);
});

it('a missing folder or variable costs only its own entry, which can still be edited with its comments', () => {
  const text = `# Mine.
automations:
  gone: { project: ~/gone, label: a } # for now
  unset: { project: "\${CODE}/shop", label: b }
notify:
  # The team.
  - { type: slack, url: "\${SLACK}" }
  - { type: ntfy, url: "https://ntfy.example/\${TOPIC}", token: own-token }
publicUrl: https://cadre.example/
`;
  const world = scratch({ 'home/config.yaml': text }, { TOPIC: 'hidden' });
  const { config, warnings, secrets } = world.load();
  expect([config.automations, config.publicUrl, secrets]).toEqual([
    { gone: { project: world.path('user/gone'), label: 'a', pr: false, enabled: true } },
    'https://cadre.example',
    ['own-token', 'https://ntfy.example/hidden'],
  ]);
  expect(warnings).toEqual([expect.stringMatching(/:4: .*CODE/), expect.stringMatching(/:7: .*SLACK is not set/)]);

  const [automations, notices] = [() => world.files.automations(), () => world.files.notices()];
  expect(() => automations().runnable('gone')).toThrow(/:3: automations.gone.project names \S+, which is not a folder/);
  expect(() => automations().add('new', { project: '/nowhere', label: 'c' })).toThrow(/:6: .* not a folder/);
  expect(() => automations().add('gone', {})).toThrow(/already/);
  expect(() => automations().edit('constructor', {})).toThrow(/no automation/);
  expect(
    notices()
      .list()
      .map(({ host }) => host),
  ).toEqual(['$SLACK', 'ntfy.example']);
  automations().edit('gone', { enabled: false });
  const { id } = notices().add({ type: 'discord', url: 'https://discord.example/hook' });
  notices().remove(id);
  expect(world.read('home/config.yaml')).toBe(text.replace('label: a', 'label: a, enabled: false'));
});
