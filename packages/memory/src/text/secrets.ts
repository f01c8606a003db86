import { SECRET_MASK } from '@cadre/protocol';

/** Local servers take stand-in keys such as `ollama`, which are also ordinary words. */
const SHORTEST_KNOWN_SECRET = 10;

const KEY_FORMATS = [
  /-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----[\s\S]*?(?:-----END [A-Z ]{1,50}-----|$)/,
  /\b(?:sk|xai|gsk|glpat|xox[a-z]|xapp|pypi)[-_](?=[\w-]{0,100}[\dA-Z])[\w-]{16,}/,
  /\b(?:gh[pousr]|github_pat|npm|hf|whsec|[sr]k_live|[sr]k_test)_(?=\w{0,100}\d|[A-Za-z]{20})\w{16,}/,
  /\b(?:AKIA|ASIA)[A-Z\d]{16}\b/,
  /\bAIza[\w-]{30,}/,
  /\bSG\.[\w-]{16,}\.[\w-]{16,}/,
  /(?<![\w-])eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]{8,}/,
  /\b[3-6]\d{3}(?: \d{4}){3}\b/,
  /\bhooks\.slack\.com\/services\/[\w/]+/,
];
const KEY = new RegExp(KEY_FORMATS.map(({ source }) => source).join('|'), 'g');
const URL_PASSWORD = /(:\/\/[^\s:/@]{0,100}:)([^\s/@]{1,200})(?=@)/g;
const BEARER = /(\bBearer )([\w.~+/=-]{16,})/g;

const PASSWORD = 'pass(?:word|wd|phrase|code|wort)|(?<=_)pass|contraseña|mot de passe|пароль|密码|パスワード';
const LABEL = `${PASSWORD}|secret(?:[ _-]?key)?|token|credentials|(?:api|access|private|deploy|license)[ _-]?key`;
const WHOSE = String.raw`(?: (?:for|of|to|on|in|at|für|de|du|от|для) [^\n:=]{1,40}?)?`;
const IS = ' ?[:=：是は—] ?| (?:is|was|are|ist|lautet|est?)(?: now| set to)?:? ';
const VALUE = String.raw`"[^"\n]{4,200}"|'[^'\n]{4,200}'|[!-~]{4,4000}`;
const LABELLED = new RegExp(`((?:${LABEL})["']?${WHOSE}(?:${IS}))(${VALUE})`, 'gi');
/** With no verb, as in "logs in with password hunter2". Other labels often stand before a name: "token gray-500". */
const BESIDE_LABEL = new RegExp(
  String.raw`((?:${PASSWORD}) (?=[a-z]\S{0,99}\d)|(?:${LABEL}) (?=[a-z\d]{20})(?=\S{0,99}\d))([!-~]{6,4000})`,
  'gi',
);
const IS_PASSWORD = new RegExp(`^(?:${PASSWORD})`, 'i');

/** A variable, a path, a link or a mask says where a secret is kept, and is safe to remember. */
const REFERENCE =
  /^["'`]?(?:\$(?:[{(]|[A-Z_][A-Z\d_]*\b|[a-z_]+\b)|[<[{~/]|\.+\/|\w+:\/\/|process\.env|os\.environ|[A-Z]+(?:_[A-Z\d]+)+\W*$)/;
const COUNT = /^[\d,.]{1,10}$/;
/** What ends a sentence about a password without being one. */
const QUALITY =
  /(?:ed|ing|al|ble|ory|ive|ent|crypt)$|^(?:secret|private|empty|blank|wrong|weak|strong|long|short|unknown|same)$/i;

/** Tells `hunter2` from the next word of a sentence such as "the password is rotated monthly". */
function isValue(label: string, value: string, isLastWord: boolean): boolean {
  if (REFERENCE.test(value) || (/^token/i.test(label) && COUNT.test(value))) return false;
  const assigned = label.includes('=') || /^pass\w+["']?:/i.test(label) || /^["']/.test(value);
  const bare = value.replace(/[.,;:!?)]{1,5}$/, '');
  if (assigned || /[\d!@#$%^&*+=]/.test(bare) || bare.length >= 20) return true;
  return IS_PASSWORD.test(label) && (isLastWord || bare !== value) && !QUALITY.test(bare);
}

export function maskSecrets(text: string, known: string[]): string {
  const real = known.filter((secret) => secret.length >= SHORTEST_KNOWN_SECRET).sort((a, b) => b.length - a.length);
  const unlessReference = (whole: string, label: string, value: string): string =>
    REFERENCE.test(value) ? whole : label + SECRET_MASK;
  return real
    .reduce((masked, secret) => masked.replaceAll(secret, SECRET_MASK), text)
    .replace(KEY, SECRET_MASK)
    .replace(URL_PASSWORD, unlessReference)
    .replace(BEARER, unlessReference)
    .replace(LABELLED, (whole, label: string, value: string, at: number, all: string) =>
      isValue(label, value, at + whole.length === all.length) ? label + SECRET_MASK : whole,
    )
    .replace(BESIDE_LABEL, unlessReference);
}

export function holdsSecret(text: string, known: string[]): boolean {
  return maskSecrets(text, known) !== text;
}

export function isMasked(text: string): boolean {
  return text.includes(SECRET_MASK);
}
