import { NEW_TEST, type Row } from './row.ts';

const testOf = (name: string, actual: string, expected: string, module?: string): Record<string, string> => ({
  [`${name}_test.go`]: `package greeter

import "testing"
${module ? `import "${module}"` : ''}

func Test_${name}(t *testing.T) {
	if got := ${actual}; got != ${expected} {
		t.Fatal(got)
	}
}
`,
});

const WITH_DEPENDENCY: Row = {
  name: 'Go, modules',
  files: {
    'go.mod': 'module example.com/greeter\n\ngo 1.19\n\nrequire github.com/google/uuid v1.6.0\n',
    'greeter.go': `package greeter

import "github.com/google/uuid"

func Greet() string { return "Hello, " + uuid.Nil.String()[:2] }
`,
    ...testOf('greets', 'Greet()', '"Hello, 00"'),
  },
  setUp: 'go mod tidy',
  // `go build -v` names each package that it has to compile.
  gate: 'go build -v ./... && go test -v ./...',
  broken: { edits: [['greeter.go', 'Hello', 'Goodbye']] },
  correct: {
    edits: [['greeter.go', 'func Greet', 'func Shout(text string) string { return text + "!" }\n\nfunc Greet']],
    newFiles: testOf(NEW_TEST, 'Shout("a")', '"a!"'),
  },
  dependencyByEdit: {
    edits: [['go.mod', 'require ', 'require github.com/dustin/go-humanize v1.0.1\n\nrequire ']],
    newFiles: testOf('ordinals', 'humanize.Ordinal(1)', '"1st"', 'github.com/dustin/go-humanize'),
  },
  dependencyByCommand: {
    command: 'go get github.com/google/go-cmp@v0.6.0',
    newFiles: testOf('compares', 'cmp.Equal(1, 1)', 'true', 'github.com/google/go-cmp/cmp'),
  },
  coldStart: /^(runtime|github\.com\/google\/uuid)$/m,
};

export const GO: Row[] = [
  WITH_DEPENDENCY,
  {
    ...WITH_DEPENDENCY,
    name: 'Go, a module with no go.sum yet',
    files: {
      ...WITH_DEPENDENCY.files,
      'go.mod': 'module example.com/greeter\n\ngo 1.19\n',
      'greeter.go': 'package greeter\n\nfunc Greet() string { return "Hello, 00" }\n',
    },
    dependencyByEdit: {
      ...WITH_DEPENDENCY.dependencyByEdit,
      edits: [['go.mod', 'go 1.19\n', 'go 1.19\n\nrequire github.com/dustin/go-humanize v1.0.1\n']],
    },
    dependencyByCommand: undefined,
  },
];
