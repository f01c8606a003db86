import { type Config, EFFORTS, type Effort } from '@cadre/protocol';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { fitEffort, requestedEffort } from './effort.ts';
import { backgroundModel, type Catalogue, chooseModel, installDefault, modelForMembers, referenceTo } from './model.ts';

const MODELS: Record<string, string[]> = {
  off: ['big'],
  cli: ['claude-opus', 'claude-sonnet'],
  api: ['retired', 'big', 'small'],
  local: ['org/tiny'],
};

function catalogue(routing: Partial<Config['routing']> = {}, ids = Object.keys(MODELS)): Catalogue {
  const modelsOf = (provider: string) =>
    (MODELS[provider] ?? []).map((id) => ({
      provider,
      id,
      enabled: id !== 'retired',
      efforts: [],
      contextWindow: null,
      price: null,
    }));
  const providers = Object.fromEntries(
    ids.map((id) => [
      id,
      { type: 'anthropic' as const, enabled: id !== 'off', maxConcurrent: 1, models: modelsOf(id) },
    ]),
  );
  return {
    config: { providers, routing: { tiers: {}, ...routing } },
    list: async (provider) => modelsOf(provider),
    describe: () => Promise.reject(new Error('Every model is stated.')),
  };
}

const standard = catalogue({ tiers: { standard: 'api/big' } });
const NOTE = ['agent-binding-unavailable'];

test.each([
  ['a colleague: the picked model beats its own', 'local/org/tiny', 'api/small', null, 'local/org/tiny', []],
  ['a colleague: its own', null, 'api/small', null, 'api/small', []],
  ['a colleague: the install default', null, undefined, null, 'api/big', []],
  ['a colleague: the default that its first run fixed', null, undefined, 'api/small', 'api/small', []],
  ['a specialist, card or sub-conversation: its own', null, 'api/small', 'local/org/tiny', 'api/small', []],
  [
    'a specialist, card or sub-conversation: the delegating turn’s',
    null,
    undefined,
    'local/org/tiny',
    'local/org/tiny',
    [],
  ],
  ['a member: the proposal’s', 'cli/claude-opus', 'api/small', 'local/org/tiny', 'cli/claude-opus', []],
  ['an own model on a provider that is off', null, 'off/big', 'local/org/tiny', 'local/org/tiny', NOTE],
  ['an own model on an unknown provider', null, 'gone/small', null, 'api/big', NOTE],
  ['an own model that is disabled', null, 'api/retired', 'api/small', 'api/small', NOTE],
  ['a family within the inherited provider', null, 'sonnet', 'cli/claude-opus', 'cli/claude-sonnet', []],
  ['a family never picks another provider', null, 'sonnet', 'api/small', 'api/small', NOTE],
  ['a stored model that has gone', null, undefined, 'off/big', 'api/big', ['stored-model-unavailable']],
])('%s', async (_, picked, own, stored, expected, notes) => {
  const choice = await chooseModel(standard, { picked, own, stored });
  expect([choice && referenceTo(choice.model), choice?.notes]).toEqual([expected, notes]);
});

test('with no enabled model there is no choice', async () => {
  expect(await chooseModel(catalogue({}, ['off']), { picked: null, own: 'off/big', stored: null })).toBeUndefined();
});

test('members inherit the lead’s model, or the standard tier when it is routed', () => {
  expect([false, true].map((routed) => modelForMembers('api/small', routed, standard.config.routing))).toEqual([
    'api/small',
    'api/big',
  ]);
});

test.each([
  ['the standard tier', { tiers: { standard: 'api/small' }, defaultProvider: 'local' }, 'api/small'],
  ['the default provider', { tiers: { standard: 'off/big' }, defaultProvider: 'api' }, 'api/big'],
  ['the first enabled provider, CLIs included', { defaultProvider: 'off' }, 'cli/claude-opus'],
])('the install default: %s', async (_, routing, expected) => {
  const model = await installDefault(catalogue(routing));
  expect(model && referenceTo(model)).toBe(expected);
});

test.each([
  ['the quick tier', { tiers: { quick: 'api/small', standard: 'api/big' } }, 'api/small'],
  ['the standard tier', { tiers: { quick: 'off/big', standard: 'local/org/tiny' } }, 'local/org/tiny'],
  ['the install default', { defaultProvider: 'local' }, 'local/org/tiny'],
  [
    'another provider, when that cannot isolate',
    { tiers: { quick: 'cli/claude-opus' }, defaultProvider: 'cli' },
    'api/big',
  ],
])('background jobs: %s', async (_, routing, expected) => {
  const model = await backgroundModel(catalogue(routing), async (provider) => provider !== 'cli');
  expect(model && referenceTo(model)).toBe(expected);
});

describe('effort', () => {
  test.each([
    ['unset stays unset', null, undefined, null, 'auto', null],
    ['an agent keeps its own', null, 'low', 'max', 'auto', 'low'],
    ['otherwise it inherits', null, undefined, 'xhigh', 'auto', 'xhigh'],
    ['the user’s choice beats its own', 'high', 'low', null, 'auto', 'high'],
    ['deep requests max', null, 'low', null, 'deep', 'max'],
  ] as const)('%s', (_, pickedEffort, effort, inheritedEffort, mode, expected) => {
    expect(requestedEffort({ pickedEffort, inheritedEffort, mode }, { effort })).toBe(expected);
  });

  test.each<[Effort | null, Effort[], Effort | null]>([
    ['max', ['low', 'medium', 'high'], 'high'],
    ['medium', ['high', 'low'], 'low'],
    ['none', ['low', 'max'], 'low'],
    ['high', [], null],
    [null, ['low'], null],
  ])('%s on %j is sent as %s', (requested, offered, used) => {
    expect(fitEffort(requested, offered)).toEqual({ requested, used });
  });

  test('the level used is offered, and is the requested one whenever that is', () => {
    const property = fc.property(
      fc.constantFrom(...EFFORTS),
      fc.subarray([...EFFORTS], { minLength: 1 }),
      (level, offered) => {
        const { used } = fitEffort(level, offered);
        expect(offered).toContain(used);
        expect(used === level).toBe(offered.includes(level));
      },
    );
    fc.assert(property, { seed: 5 });
  });
});
