import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { SECRET, scratch } from '../commands/scratch.test-support.ts';
import { withoutCredentials } from './credentials.ts';
import { SecretMask } from './mask.ts';
import { Secrets } from './secrets.ts';

const named = (names, value = 'x') => Object.fromEntries(names.split(/\s+/).map((name) => [name, value]));

function watching(files, env = {}) {
  const world = scratch(files);
  const secrets = new Secrets(env, () => [SECRET, 'ollama']);
  secrets.watchFolder(world.project);
  return { ...world, secrets };
}

describe('a variable', () => {
  test('looks like a credential by its name or its value, unless the user passes it', () => {
    const env = {
      ...named(`GITHUB_TOKEN NPM_TOKEN AWS_SECRET_ACCESS_KEY AWS_ACCESS_KEY_ID AWS_SESSION_TOKEN STRIPE_KEY PGPASSWORD
        MYSQL_PWD DB_PASS SENTRY_DSN GH_PAT SLACK_WEBHOOK_URL GOOGLE_APPLICATION_CREDENTIALS npm_config__authToken
        SSH_AUTH_SOCK OP_SESSION_me SECRET_KEY_BASE CLIENT_SECRET TF_VAR_db_password SSHPASS PRIVATEKEY CI_JOB_JWT`),
      DATABASE_URL: 'postgres://app:dummy@db/app',
      REDIS_URL: 'redis://:dummy@cache',
      CONNECTION: 'Server=db;User Id=app;Password=dummy;',
      ANYTHING: `ghp_${'a'.repeat(36)}`,
    };
    expect(withoutCredentials(env, ['NPM_TOKEN'])).toEqual({ NPM_TOKEN: 'x' });
  });

  test('that tools need is kept', () => {
    const env = {
      ...named(`PATH HOME PWD OLDPWD GOPATH JAVA_HOME GIT_AUTHOR_NAME GIT_CONFIG_KEY_0 TOKENIZERS_PARALLELISM
        KEYBOARD_LAYOUT XDG_SESSION_TYPE NODE_OPTIONS SSL_CERT_FILE MONKEY PASSENGER_APP_ENV COMPASS`),
      DATABASE_URL: 'postgres://app@db:5432/app',
      REMOTE: 'ssh://git@example.com:22/a.git',
      VIRTUAL_ENV: '/home/me/task-runner-of-the-whole-company/.venv',
    };
    expect(withoutCredentials(env, [])).toEqual(env);
  });
});

describe('masking', () => {
  const PEM = `-----BEGIN PRIVATE KEY-----\n${'Ab1/'.repeat(16)}\n${'Cd2+'.repeat(16)}\n-----END PRIVATE KEY-----`;

  test.each([
    ['API_KEY=dummy-123', 'dummy-123'],
    ['\uFEFFAPI_KEY=dummy-123\r\nA=b\r\n', 'dummy-123'],
    ['use nix\n  export API_KEY = "dummy 123" # staging\n', 'dummy 123'],
    ["DB_PASSWORD='dummy#123'", 'dummy#123'],
    ['DB_PASSWORD=dummy-123 # staging', 'dummy-123'],
    ['DB_PASSWORD=du#mmy-123', 'du#mmy-123'],
    ['DB_PASSWORD="du\\"mmy-123"', 'du"mmy-123'],
    ['DB_PASSWORD: dummy-123', 'dummy-123'],
    ['# API_KEY=dummy-123\nAPI_KEY=dummy-456', 'dummy-123'],
    ['API_KEY=dummy-123\nAPI_KEY=dummy-456', 'dummy-123'],
    ['export A=b API_KEY=dummy-123', 'dummy-123'],
    ['DATABASE_URL=postgres://app:dummy-123@db/app', 'dummy-123'],
    ['DATABASE_URL=postgres://app:dummy%40123@db/app', 'dummy@123'],
    ['AWS_SECRET_ACCESS_KEY=/Dummy0123456789abcdefDummy0123456789abc', '/Dummy0123456789abcdefDummy0123456789abc'],
    [`SIGNING="${PEM}"`, 'Cd2+'.repeat(16)],
    [`SIGNING="${PEM.replaceAll('\n', '\\n')}"`, 'Cd2+'.repeat(16)],
    [`ACCOUNT='${JSON.stringify({ private_key: PEM })}'`, 'Cd2+'.repeat(16)],
  ])('finds the secret in a .env of %j', (text, secret) => {
    expect(watching({ '.env': text }).secrets.mask(`<${secret}>`)).toBe('<[secret]>');
  });

  test.each([
    ['.netrc', 'machine example.com login me password dummy-123\n'],
    ['.pgpass', 'db:5432:app:me:dummy-123\n'],
    ['.git-credentials', 'https://me:dummy-123@example.com\n'],
    ['.pypirc', '[pypi]\npassword = dummy-123\n'],
    ['master.key', 'dummy-123\n'],
  ])('finds the secret in %s', (name, text) => {
    expect(watching({ [name]: text }).secrets.mask('<dummy-123>')).toBe('<[secret]>');
  });

  test('leaves ordinary words, numbers, paths and templates', () => {
    const settings = `DB_PASSWORD=postgres\nTOKEN_TTL=360000\nKEY_FILE=./keys/dev-1.pem\nTLS_KEY=/etc/ssl/private/a.key
      NODE_ENV=development\nAUTH_URL=http://localhost:3000\nAPI_KEY=\nSECRET=\${OTHER}\nAUTH_ENABLED=true`;
    const { secrets } = watching({ '.env': settings, '.env.example': 'API_KEY=your-key-goes-here' });
    const text = `${settings} your-key-goes-here ollama`;
    expect(secrets.mask(text)).toBe(text);
  });

  test.each([
    ['.npmrc', '//registry.example.com/:_authToken=dummy-1'],
    ['.dev.vars', 'API_SECRET=dummy-1'],
    ['terraform.tfvars', 'db_password = "dummy-1"'],
    ['secrets.yaml', 'password: dummy-1\nsecretName: tls-2\nkey: tls.crt'],
    ['auth.json', '{"password": "Reset password", "token": "dummy-1"}'],
    ['local_settings.py', 'AUTH_USER_MODEL = "accounts.User"\nSECRET_KEY = os.getenv("K1")\nDB_PASSWORD = "dummy-1"'],
    ['credentials.json', '{"client_secret":"dummy-1","token_uri":"https://example.com/token"}'],
  ])('covers the secrets of %s, and not what points at one', (name, text) => {
    expect(watching({ [name]: text }).secrets.mask(text)).toBe(text.replace('dummy-1', '[secret]'));
  });

  test.each([
    ['local_settings.py', "SECRET_KEY = '%'", 'dummy(x)!k#_dummy'],
    ['terraform.tfvars', 'db_password = "%"', 'dummy[x'],
    ['terraform.tfvars', 'db_password = "%"\nadmin_password = var.admin_password', 'DummyOfSixteenXy'],
    [
      'secrets.yaml',
      'password: %\nexistingSecret: the-app-credentials\ntoken: "{{the_vault_token}}"',
      'a-dummy-of-four-words',
    ],
    ['secrets.yaml', 'vault_secret_id: %\nsecret_ref: dummy-2', 'dummy-1'],
    ['secrets.yaml', 'slack_webhook_url: %', 'https://example.com/services/dummy'],
    ['secrets.yaml', 'api_key_sendgrid: %', 'dummy-1'],
    ['secrets.json', '{"secretKey": "%"}', 'dummy-1'],
    ['secrets.json', '{"key": "%"}', '0d'.repeat(16)],
  ])('covers the secret in %s that stands as %j', (name, text, secret) => {
    const content = text.replace('%', secret);
    expect(watching({ [name]: content }).secrets.mask(content)).toBe(text.replace('%', '[secret]'));
  });

  test('covers keys, the environment and a watched file, with its earlier values too', () => {
    const { secrets, put, project } = watching({}, { NPM_TOKEN: 'dummy-0', OTHER: 'dummy-9' });
    secrets.watch([join(project, 'app/.env.local')]);
    for (const value of ['dummy-1', 'dummy-1-longer']) {
      put('app/.env.local', `API_KEY=${value}`);
      expect(secrets.mask(value)).toBe('[secret]');
    }
    expect(secrets.mask(`${SECRET} dummy-0 dummy-1 dummy-9`)).toBe('[secret] [secret] [secret] dummy-9');
  });

  test('works wherever chunks divide a secret, even one that begins with another', () => {
    const longer = `${SECRET}-longer`;
    const pieces = fc.array(fc.constantFrom(SECRET, longer, 'dummy-', 'd', ' ', '\n'));
    const property = fc.property(pieces, fc.integer({ min: 1, max: 30 }), (parts, size) => {
      const mask = new SecretMask([SECRET, longer]);
      const chunks = parts.join('').match(new RegExp(`.{1,${size}}`, 'gs')) ?? [];
      const masked = chunks.map((chunk) => mask.push(chunk)).join('') + mask.end();
      expect(masked).toBe(parts.join('').replaceAll(longer, '[secret]').replaceAll(SECRET, '[secret]'));
    });
    fc.assert(property, { seed: 1 });
  });
});
