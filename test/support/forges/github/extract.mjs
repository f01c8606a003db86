// Writes openapi.json, the part of GitHub's OpenAPI document that the stand-in is held to.
// Install @octokit/openapi anywhere (it is 400 MB), then: node extract.mjs PATH/node_modules/@octokit/openapi
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const OPERATIONS = [
  'actions/download-job-logs-for-workflow-run',
  'actions/list-jobs-for-workflow-run',
  'actions/list-workflow-runs-for-repo',
  'checks/get',
  'checks/list-annotations',
  'checks/list-for-ref',
  'git/get-ref',
  'issues/create-comment',
  'issues/get',
  'issues/list-comments',
  'issues/list-events',
  'issues/list-for-repo',
  'pulls/create',
  'pulls/get',
  'pulls/list',
  'pulls/list-review-comments',
  'pulls/list-reviews',
  'repos/get',
  'repos/get-collaborator-permission-level',
  'repos/get-combined-status-for-ref',
  'users/get-authenticated',
];
const PROSE = /^(description|title|examples?|discriminator|deprecated|x-.*)$/;

const read = (name) => readFileSync(join(process.argv[2], name), 'utf8');
const document = JSON.parse(read('generated/api.github.com.json'));
const follow = (node) =>
  node.$ref
    ? node.$ref
        .split('/')
        .slice(1)
        .reduce((part, key) => part[key], document)
    : node;
const mapValues = (map, change) => Object.fromEntries(Object.entries(map).map(([key, one]) => [key, change(one)]));
const schemas = {};

/** As JSON Schema, which has no `nullable`. */
function convert({ nullable, ...written }) {
  const schema = Object.fromEntries(Object.entries(written).filter(([key]) => !PROSE.test(key)));
  if (schema.$ref) {
    const name = schema.$ref.split('/').at(-1);
    if (!(name in schemas)) {
      schemas[name] = {};
      schemas[name] = convert(follow(schema));
    }
    schema.$ref = name;
  }
  if (schema.properties) schema.properties = mapValues(schema.properties, convert);
  for (const key of ['items', 'additionalProperties'])
    if (typeof schema[key] === 'object') schema[key] = convert(schema[key]);
  for (const key of ['allOf', 'anyOf', 'oneOf']) if (schema[key]) schema[key] = schema[key].map(convert);
  return nullable ? { anyOf: [schema, { type: 'null' }] } : schema;
}

function jsonIn(part) {
  const schema = part && follow(part).content?.['application/json']?.schema;
  return schema ? convert(schema) : null;
}

const operations = {};
for (const [path, methods] of Object.entries(document.paths)) {
  for (const [method, { operationId, parameters = [], requestBody, responses }] of Object.entries(methods)) {
    if (!OPERATIONS.includes(operationId)) continue;
    const named = parameters.map(follow).map(({ name, schema }) => [name, convert(schema)]);
    operations[operationId] = {
      method: method.toUpperCase(),
      path,
      parameters: { type: 'object', properties: Object.fromEntries(named), additionalProperties: false },
      body: jsonIn(requestBody),
      answers: mapValues(responses, jsonIn),
    };
  }
}

const source = `@octokit/openapi ${JSON.parse(read('package.json')).version}, from GitHub's REST API description`;
const extract = JSON.stringify({ source, licence: read('LICENSE'), operations, schemas });
writeFileSync(
  new URL('openapi.json', import.meta.url),
  `${extract.replace(/(?="[\w/-]+":\{"(method|type":"object))/g, '\n')}\n`,
);
