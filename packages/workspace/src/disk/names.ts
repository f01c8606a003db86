import { basename } from 'node:path';

/** Names, at any depth, of what decides which commands run. Agents write none of them. */
export const PROTECTED_NAMES = ['.git', '.cadre', '.claude', '.mcp.json'];

export function isProtected(path: string): boolean {
  // Some file systems take these spellings for the same name.
  return path
    .normalize('NFKC')
    .toLowerCase()
    .split('/')
    .some((name) => PROTECTED_NAMES.includes(name));
}

const ENV_FILE = /^\.(env(rc)?|dev\.vars)($|[.-])|\.env$/i;
const TEMPLATE = /(^|[.-])(example|sample|template|dist|defaults)($|\.)/i;
const KEY_FILE = /\.(pem|key|p8|p12|pfx|ppk|jks|keystore)$|^id_(rsa|dsa|ecdsa|ed25519)(_\w+)?$/i;
const LOGIN_FILE = /^\.(netrc|pgpass|pypirc|git-credentials)$/i;

const TEST_FOLDER = /(^|\/)(__)?(test(s|ing|[-_]?(data|certs|fixtures))?|fixtures?|specs?)(__)?\//i;

const MIXED_FILE =
  /^\.(npmrc|yarnrc(\.yml)?|s3cfg)$|\.tf(vars|state)(\.json)?$|(secret|credential|service[-_]?account)[\w.-]*\.(json|ya?ml|toml|ini|properties)$|^(credentials|auth\.json|local\.(settings\.json|properties)|local_settings\.py)$|\.local\.(json|ya?ml|toml)$/i;

/** Is found in the path of every file with a sensitive or a mixed name, and of a few more. */
export const MAY_HOLD_SECRETS = new RegExp(
  [ENV_FILE, KEY_FILE, LOGIN_FILE, MIXED_FILE].map(({ source }) => source.replaceAll('^', '/')).join('|'),
  'i',
);

/** Whether a file of this name often has secrets among settings that an agent needs. */
export function isMixedName(name: string): boolean {
  return MIXED_FILE.test(name) && !TEMPLATE.test(name);
}

/** Whether a file of this name usually holds secrets. */
export function isSensitiveName(name: string): boolean {
  return (ENV_FILE.test(name) && !TEMPLATE.test(name)) || KEY_FILE.test(name) || LOGIN_FILE.test(name);
}

/** Whether it is a key among a project's tests, by its path from the project's top. */
export function isTestKey(path: string): boolean {
  return KEY_FILE.test(basename(path)) && TEST_FOLDER.test(path);
}
