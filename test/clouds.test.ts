import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { CLOUD_SECRETS as SECRETS, startCloudServer } from '@cadre/testkit';
import { expect, onTestFinished, test } from 'vitest';
import { openWorld } from './support/world.ts';

/** Every chain of credentials is held to files and programs of the test, so that none asks a metadata service. */
const NO_METADATA = {
  AWS_EC2_METADATA_DISABLED: 'true',
  METADATA_SERVER_DETECTION: 'none',
  GOOGLE_CLOUD_PROJECT: 'ambient',
  AZURE_TOKEN_CREDENTIALS: 'AzureCliCredential',
};

test('Bedrock, Vertex and Azure say how to sign in, and work once the user has, with no restart', async () => {
  let throttles = 1;
  const lead = ({ provider, step }) => {
    if (provider === 'bedrock' && throttles-- > 0)
      return { text: 'Half of a reply', cut: 'error', error: { type: 'throttlingException', message: 'Wait' } };
    return step ? { text: 'Read 😀.' } : { thinking: 'Hm.', calls: [['read_file', { path: 'README.md' }]] };
  };
  const ok = () => ({ text: 'OK' });
  const world = await openWorld({ script: { lead, 'job:test': ok }, env: NO_METADATA });
  const cloud = await startCloudServer(world.model.url);
  onTestFinished(cloud.close);
  const az = (script) => {
    world.put('../bin/az', `#!/bin/sh\n${script}\n`);
    chmodSync(join(world.root, 'bin/az'), 0o755);
  };
  az(`echo "Please run 'az login' to setup account." >&2; exit 1`);
  world.env.PATH = `${world.root}/bin:${world.env.PATH}`;
  const baseUrl = cloud.url;
  const models = ['gpt-6.1-sol'];
  world.configure({
    providers: {
      aws: { type: 'bedrock', baseUrl, region: 'eu-west-1' },
      'aws-key': { type: 'bedrock', baseUrl, apiKey: SECRETS.bedrockKey, models: ['arn:aws:bedrock:x:1:profile/p'] },
      google: { type: 'vertex', baseUrl: `${baseUrl}/v1`, project: 'shop', region: 'us-east5' },
      entra: { type: 'azure', baseUrl: `${baseUrl}/`, models },
    },
  });
  const { api } = await world.serve();
  const body = {
    preset: 'azure',
    baseUrl: `${baseUrl}/openai/v1/`,
    apiKey: SECRETS.azureKey,
    models: [{ id: 'mine' }],
  };
  await api('PUT /providers/:id', { id: 'azure', body });
  const testAll = async (...ids) =>
    (await Promise.all(ids.map((id) => api('POST /providers/:id/test', { id })))).map(({ message }) => message);

  expect(await testAll('aws', 'google', 'entra', 'aws-key', 'azure')).toEqual([
    expect.stringMatching(/AWS credentials.*Run `aws sso login`/),
    expect.stringMatching(/Google OAuth credentials.*Run `gcloud auth application-default login`/),
    expect.stringMatching(/Failed to get token.*Run `az login`/),
    'aws-key/arn:aws:bedrock:x:1:profile/p answered.',
    'azure/mine answered.',
  ]);

  world.put(
    '../user/.aws/credentials',
    `[default]\naws_access_key_id=DUMMY\naws_secret_access_key=${SECRETS.awsSecret}\n`,
  );
  world.put('../subject', SECRETS.googleSubject);
  const account = {
    type: 'external_account',
    audience: 'test',
    subject_token_type: 'urn:ietf:params:oauth:token-type:jwt',
    token_url: `${baseUrl}/token`,
    credential_source: { file: join(world.root, 'subject') },
  };
  world.put('../user/.config/gcloud/application_default_credentials.json', JSON.stringify(account));
  az(`echo '${JSON.stringify({ accessToken: SECRETS.entraToken, expires_on: 4e9 })}'`);
  expect(await testAll('aws', 'google', 'entra')).toEqual([
    'aws/global.anthropic.claude-sonnet-5-6 answered.',
    'google/claude-sonnet-5-6 answered.',
    'entra/gpt-6.1-sol answered.',
  ]);

  for (const model of ['aws/global.anthropic.claude-opus-5-6', 'google/claude-opus-5-6', 'entra/gpt-6.1-sol']) {
    const { text, usage } = await world.run('Read it.', '--new', '--model', model);
    expect([text, usage.costUsd > 0]).toEqual(['Read 😀.', true]);
    expect(world.calls('lead').at(-1).turns[1].thinking).toHaveLength(1);
  }
  expect([...new Set(cloud.calls)].sort()).toEqual([
    'DUMMY/eu-west-1/bedrock /model/global.anthropic.claude-opus-5-6/invoke-with-response-stream',
    'DUMMY/eu-west-1/bedrock /model/global.anthropic.claude-sonnet-5-6/invoke-with-response-stream',
    'key /model/arn:aws:bedrock:x:1:profile%2Fp/invoke-with-response-stream',
    'key /openai/v1/responses',
    'token /openai/v1/responses',
    'token /v1/projects/shop/locations/us-east5/publishers/anthropic/models/claude-opus-5-6:streamRawPredict',
    'token /v1/projects/shop/locations/us-east5/publishers/anthropic/models/claude-sonnet-5-6:streamRawPredict',
  ]);
});
