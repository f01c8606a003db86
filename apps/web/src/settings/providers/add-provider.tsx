import type { ProviderEdit, ResponseOf } from '@cadre/protocol';
import type { ReactNode } from 'react';
import { call } from '../../api/client.ts';
import { useTask } from '../../api/queries.ts';
import { useKept } from '../../lib/kept.ts';
import { freeId, splitList } from '../../lib/lists.ts';
import { Actions, Button } from '../../ui/button.tsx';
import { Worded } from '../../ui/feedback.tsx';
import { Form, Input } from '../../ui/form.tsx';
import { Badge } from '../../ui/status.tsx';
import { ConnectionFields, connectionEdit } from './connection-fields.tsx';

type Known = ResponseOf<'GET /providers'>;
type Preset = Known['presets'][number];

const OTHER: Preset = { id: 'custom', name: 'Another server', type: 'openai-compatible', found: false };

const AZURE_ADDRESS = 'https://NAME.openai.azure.com';

const KEPT = 'new provider';

function editOf(preset: Preset, text: (name: string) => string): ProviderEdit {
  const foundKey = preset.found && preset.keyVariable ? `\${${preset.keyVariable}}` : undefined;
  const models = splitList(text('models'), ',').map((id) => ({ id }));
  return {
    type: preset.type,
    preset: preset === OTHER ? undefined : preset.id,
    apiKey: text('apiKey') || foundKey,
    baseUrl: text('baseUrl') || undefined,
    ...connectionEdit(text),
    models: models.length > 0 ? models : undefined,
  };
}

function addressHint(preset: Preset): string {
  if (preset === OTHER) return 'Any OpenAI-compatible server, usually ending in /v1.';
  return preset.type === 'azure' ? "Your resource's endpoint." : 'Leave it empty for the usual one.';
}

function modelsHint({ type, signIn }: Preset): string {
  if (type === 'azure') return 'The names of your deployments.';
  return `Leave it empty ${signIn ? 'for the current Claude models' : 'to ask the provider for its list'}.`;
}

function Connection({ preset }: { preset: Preset }): ReactNode {
  const { type, command, found, keyVariable, baseUrl, signIn } = preset;
  if (command) {
    return (
      <p className="text-muted">
        Cadre runs <code>{command}</code> with the sign-in that it already has.{' '}
        {!found && 'It was not found on the PATH; install it first.'}
      </p>
    );
  }
  const isAzure = type === 'azure';
  return (
    <>
      {signIn && (
        <p className="text-muted">
          {keyVariable ? 'With no key, Cadre' : 'Cadre'} uses the sign-in of the machine that it runs on.{' '}
          <Worded text={signIn} />
        </p>
      )}
      {type !== 'vertex' && (
        <Input
          label="API key"
          name="apiKey"
          type="password"
          required={!!keyVariable && !found && !signIn}
          hint={
            found && keyVariable
              ? `Leave it empty to use ${keyVariable}, which is set.`
              : 'Stored where only you can read it, and never shown again.'
          }
          autoFocus
        />
      )}
      <Input
        label="Address"
        name="baseUrl"
        type="url"
        required={preset === OTHER || isAzure}
        placeholder={isAzure ? AZURE_ADDRESS : baseUrl}
        hint={addressHint(preset)}
        autoFocus={type === 'vertex'}
      />
      <Input label="Models" name="models" required={isAzure} hint={`Separated by commas. ${modelsHint(preset)}`} />
      <ConnectionFields type={type} />
    </>
  );
}

interface AddProviderProps {
  known: Known;
  onAdded(id: string): void;
  onClose?(): void;
}

export function AddProvider({ known, onAdded, onClose }: AddProviderProps): ReactNode {
  const presets = [...known.presets.toSorted((a, b) => Number(b.found) - Number(a.found)), OTHER];
  const [chosen, choose] = useKept(KEPT, '');
  const preset = presets.find(({ id }) => id === chosen);
  const keptAs = `${KEPT} ${chosen}`;
  const save = useTask(
    async (provider: { id: string; body: ProviderEdit }) => {
      await call('PUT /providers/:id', provider);
      onAdded(provider.id);
    },
    [KEPT, keptAs],
  );
  if (!preset) {
    return (
      <div className="grid grid-cols-2 gap-2 sm:grid-cols-3">
        {presets.map((one) => (
          <button
            key={one.id}
            type="button"
            className="card flex h-10 items-center justify-between gap-1 px-3 font-medium hover:bg-wash"
            onClick={() => choose(one.id)}
          >
            <span className="truncate">{one.name}</span>
            {one.found && <Badge tone="good">Found</Badge>}
          </button>
        ))}
      </div>
    );
  }
  const submit = (text: (name: string) => string): void =>
    save.mutate({ id: freeId(text('name'), known.providers), body: editOf(preset, text) }, onClose);
  return (
    <Form keptAs={keptAs} onSubmit={submit}>
      <h3 className="font-semibold">{preset.name}</h3>
      <Input
        label="Name"
        name="name"
        required
        defaultValue={freeId(preset.id, known.providers)}
        hint="Its models are written name/model."
      />
      <Connection preset={preset} />
      <Actions>
        <Button type="submit" look="primary" isBusy={save.isPending}>
          Add and test
        </Button>
        <Button onClick={() => choose('')}>Back</Button>
      </Actions>
    </Form>
  );
}
