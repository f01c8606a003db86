import assert from 'node:assert/strict';
import type { Task } from '../task.ts';

const BEHAVIOUR = `package humanize_test

import (
	"math"
	"testing"

	. "github.com/dustin/go-humanize"
)

func TestHiddenParsers(t *testing.T) {
	for _, n := range []int{0, 1, 2, 3, 11, 12, 13, 21, 112, 1003} {
		if got, err := ParseOrdinal(Ordinal(n)); err != nil || got != n {
			t.Errorf("ParseOrdinal(%q) = %v, %v", Ordinal(n), got, err)
		}
	}
	for _, text := range []string{"", "1", "st", "1th", "11st", "2nd "} {
		if _, err := ParseOrdinal(text); err == nil {
			t.Errorf("ParseOrdinal accepts %q", text)
		}
	}
	for _, n := range []int64{0, 999, -1000, 1234567, math.MaxInt64, math.MinInt64} {
		if got, err := ParseComma(Comma(n)); err != nil || got != n {
			t.Errorf("ParseComma(%q) = %v, %v", Comma(n), got, err)
		}
	}
	for _, text := range []string{"", "1000", "12,34", ",123", "1,000,", "9,223,372,036,854,775,808"} {
		if _, err := ParseComma(text); err == nil {
			t.Errorf("ParseComma accepts %q", text)
		}
	}
}
`;

const inverseOf = (format: string, type: string): string => `package humanize

import (
	"fmt"
	"strconv"
	"strings"
)

func Parse${format}(text string) (${type}, error) {
	n, err := strconv.ParseInt(strings.ReplaceAll(strings.TrimRight(text, "stndrh"), ",", ""), 10, 64)
	if err != nil || ${format}(${type}(n)) != text {
		return 0, fmt.Errorf("cannot parse %q", text)
	}
	return ${type}(n), nil
}
`;

export const TEAM: Task = {
  name: 'team',
  package: { client: 'go', name: 'github.com/dustin/go-humanize', version: 'v1.0.1' },
  gate: 'go test ./...',
  message: `/team Add two parsers, each with tests: ParseOrdinal(string) (int, error), the inverse of Ordinal, and \
ParseComma(string) (int64, error), the inverse of Comma. Each accepts exactly the strings that its formatter can \
produce, and gives an error for anything else. When both are there, describe them in the README.`,
  approvesAll: true,
  writers: { least: 2, most: 8 },
  restored: ['*_test.go'],
  async check({ result }) {
    result.write('hidden/parsers_test.go', BEHAVIOUR);
    // The model's new tests may lean on what it added to the restored ones.
    await result.run('git clean --force ":(glob)*_test.go" && go test ./...');
    for (const parser of ['ParseOrdinal', 'ParseComma'])
      assert.ok(result.read('README.markdown').includes(parser), `The README lacks ${parser}`);
  },
  solution: {
    parts: [
      { files: { 'parse_ordinal.go': inverseOf('Ordinal', 'int') } },
      { files: { 'parse_comma.go': inverseOf('Comma', 'int64') } },
      { command: `echo 'ParseOrdinal and ParseComma read what Ordinal and Comma write.' >> README.markdown` },
    ],
  },
};
