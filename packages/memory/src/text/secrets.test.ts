import { expect, test } from 'vitest';
import { holdsSecret, maskSecrets } from './secrets.ts';

const RANDOM = 'aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0hL3nP6';

test.each([
  [`Use sk-ant-api03-${RANDOM} there`, 'Use [secret] there'],
  [`ghp_${RANDOM}`, '[secret]'],
  [`AKIA${'ABCD2345'.repeat(2)}`, '[secret]'],
  ['postgres://app:tiger@db/shop', 'postgres://app:[secret]@db/shop'],
  [`Authorization: Bearer ${RANDOM}`, 'Authorization: Bearer [secret]'],
  ['The password for the staging database is hunter2', 'The password for the staging database is [secret]'],
  ['DB_PASSWORD=swordfish', 'DB_PASSWORD=[secret]'],
  ['{"apiKey": "open sesame"}', '{"apiKey": [secret]}'],
  ['Key: -----BEGIN RSA PRIVATE KEY-----\nabc', 'Key: [secret]'],
])('%s is masked, and then holds no secret', (text, masked) => {
  expect(maskSecrets(text, [])).toBe(masked);
  expect(holdsSecret(masked, [])).toBe(false);
});

test.each([
  'The password is rotated monthly.',
  'The API key is in 1Password.',
  'The token is $DEPLOY_TOKEN.',
  'The secret is STRIPE_KEY_2.',
  'max_token=4096',
  'The branch is task-force-for-the-new-checkout, at 3f786850e387550fdab836ed7e6dc881de23001b.',
  'The user runs ollama.',
])('%s is no secret', (text) => {
  expect(holdsSecret(text, ['ollama', ''])).toBe(false);
});
