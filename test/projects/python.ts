import { NEW_TEST, type Row } from './row.ts';

const SOURCE = 'src/greeter/__init__.py';
const TRIAL = 'idna==3.10';

const pyproject = (builder: string, backend: string, testTools: string): string => `
[build-system]
requires = ["${builder}"]
build-backend = "${backend}"

[project]
name = "greeter"
version = "1.0.0"
requires-python = ">=3.9"
dependencies = ["six==1.16.0"]

[${testTools}]
dev = ["pytest==8.3.5"]

[tool.pytest.ini_options]
addopts = "-v"
`;

const testOf = (name: string, module: string, claim: string): Record<string, string> => ({
  [`tests/test_${name}.py`]: `import ${module}\n\n\ndef test_${name}():\n    assert ${module}.${claim}\n`,
});

const library = {
  files: {
    '.gitignore': '.venv\n__pycache__/\n.pytest_cache/\n*.egg-info/\n',
    [SOURCE]: 'import six\n\n\ndef greet(name):\n    return "Hello, " + six.ensure_str(name)\n',
    ...testOf('greets', 'greeter', 'greet(b"Ada") == "Hello, Ada"'),
  },
  broken: { edits: [[SOURCE, 'Hello', 'Goodbye']] },
  correct: {
    edits: [[SOURCE, 'def greet', 'def shout(text):\n    return text.upper()\n\n\ndef greet']],
    newFiles: testOf(NEW_TEST, 'greeter', 'shout("a") == "A"'),
  },
  dependencyByEdit: {
    edits: [
      ['pyproject.toml', '"six==1.16.0"', '"six==1.16.0", "inflection>=0.5,<0.6"'],
      [SOURCE, 'import six', 'import six\nfrom inflection import pluralize'],
    ],
    newFiles: testOf('plural', 'greeter', 'pluralize("cat") == "cats"'),
  },
  installsInto: /^(\.|\.\.\/)venvs?\//,
  coldStart: /Successfully installed|Creating virtual environment|Installed \d+ packages/,
} satisfies Partial<Row>;

const editableIn = (venv: string): Omit<Row, 'name' | 'gate'> => ({
  ...library,
  files: {
    ...library.files,
    'pyproject.toml': pyproject('setuptools>=64', 'setuptools.build_meta', 'project.optional-dependencies'),
  },
  setUp: `python3 -m venv ${venv} && ${venv}/bin/pip install --no-compile -e '.[dev]'`,
});

/** With the package at the top, setuptools installs an import hook instead of a path. */
function flatIn(venv: string): Omit<Row, 'name' | 'gate'> {
  const { installsInto, coldStart, setUp, ...texts } = editableIn(venv);
  return {
    ...JSON.parse(JSON.stringify(texts).replaceAll(SOURCE, 'greeter/__init__.py')),
    installsInto,
    coldStart,
    setUp: `${setUp} && ls ${venv}/lib/*/site-packages/__editable__*finder.py`,
  };
}

export const PYTHON: Row[] = [
  { ...editableIn('.venv'), name: 'Python, an activated venv', activated: '.venv', gate: 'pytest' },
  { ...editableIn('.venv'), name: 'Python, a venv that is not activated', gate: '.venv/bin/pytest' },
  {
    ...editableIn('../venv'),
    name: 'Python, a venv outside the project',
    activated: '../venv',
    gate: 'pytest',
    install: `pip install ${TRIAL}`,
  },
  {
    ...flatIn('.venv'),
    name: 'Python, a flat layout behind setuptools’ finder',
    gate: '.venv/bin/pytest',
  },
  {
    ...flatIn('../venv'),
    name: 'Python, that layout with a venv outside the project',
    outside: '../venv',
    gate: '../venv/bin/pytest',
    dependencyByEdit: undefined,
  },
  {
    ...library,
    name: 'Python, poetry',
    files: {
      ...library.files,
      'pyproject.toml': pyproject('poetry-core>=2', 'poetry.core.masonry.api', 'project.optional-dependencies'),
    },
    setUp: 'poetry install --all-extras',
    outside: '../venvs',
    env: { POETRY_VIRTUALENVS_PATH: '$ROOT/venvs' },
    gate: 'poetry run pytest',
    install: `poetry install && poetry run pip install ${TRIAL}`,
  },
  {
    ...editableIn(''),
    name: 'Python, pipenv',
    // Pipenv may also name the venv in a `.venv` file. Without it, the venv must be found by its name.
    setUp: 'echo "[packages]" > Pipfile && pipenv install -e . && pipenv install --dev pytest==8.3.5 && rm -f .venv',
    outside: '../venvs',
    env: { WORKON_HOME: '$ROOT/venvs' },
    gate: 'pipenv run pytest',
    // Its install in the checkout also installs the project itself again.
    installsInto: /^\.\.\/venvs\/|\.egg-info\//,
    install: `pipenv run pip install ${TRIAL}`,
    dependencyByEdit: {
      edits: [['Pipfile', '[packages]', '[packages]\ninflection = "==0.5.1"']],
      newFiles: testOf('plural', 'inflection', 'pluralize("cat") == "cats"'),
    },
  },
  {
    ...editableIn('../venv'),
    name: 'Python, a link to a venv outside the project',
    setUp: `${editableIn('../venv').setUp} && ln -s ../venv .venv`,
    outside: '../venv',
    gate: '.venv/bin/pytest',
    install: `.venv/bin/pip install ${TRIAL}`,
  },
  {
    ...library,
    name: 'Python, uv',
    files: { ...library.files, 'pyproject.toml': pyproject('hatchling', 'hatchling.build', 'dependency-groups') },
    setUp: 'uv sync',
    gate: 'uv run pytest',
    dependencyByCommand: {
      command: 'uv add idna==3.10',
      newFiles: testOf('domains', 'idna', 'encode("a.example") == b"a.example"'),
    },
  },
];
