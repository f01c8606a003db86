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
  'The database password is swordfish.',
  'The admin password is set to hunter2 for now.',
  'The user logs in with password hunter2 there.',
  'The password on the staging server is Xk29!pqz for now.',
  'The DB password is $up3rS3cret!',
  'DB_PASS=s3cr3tV4lue is used in staging.',
  'The user has API key a8f5f167f44f4964e6c998dee827110c.',
  'The deploy key is 9f8e7d6c5b4a39281706f5e4d3c2b1a0.',
  'The credentials are admin:Xk29pqz7',
  'Пароль от базы: hunter2',
  'The card is 4111 1111 1111 1111.',
  'Das Passwort lautet hunter2',
])('%s holds a secret', (text) => {
  expect(holdsSecret(text, [])).toBe(true);
});

test.each([
  'A password is required.',
  'The Kubernetes secret s3-credentials holds the design token gray-500.',
  'The hash used for the password is bcrypt.',
  'The user keeps each password in 1Password.',
  'The password hash is argon2id.',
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
