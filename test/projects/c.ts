import { NEW_TEST, type Row } from './row.ts';

export const C: Row = {
  name: 'C, make with warm output',
  files: {
    '.gitignore': '*.o\n/check\n',
    Makefile: `CPPFLAGS = -DFIXTURE='"$(CURDIR)/fixture.txt"'
test: check
\t./check
check: check.o greeter.o
greeter.o: greeting.h
`,
    'greeting.h': '#define GREETING "Hello"\n',
    'greeter.c': '#include "greeting.h"\nconst char *greet(void) { return GREETING; }\n',
    'fixture.txt': 'Hello',
    'check.c': `#include <stdio.h>
#include <string.h>
const char *greet(void);
int main(void) {
  char expected[20];
  fgets(expected, sizeof expected, fopen(FIXTURE, "r"));
  printf("%s, %s\\n", greet(), expected);
  return strcmp(greet(), expected) != 0;
}
`,
  },
  setUp: 'make check',
  gate: 'make test',
  broken: { edits: [['greeting.h', 'Hello', 'Goodbye']] },
  alsoBroken: { 'test data': { edits: [['fixture.txt', 'Hello', 'Goodbye']] } },
  correct: { edits: [['check.c', '  return', `  puts("${NEW_TEST}");\n  return`]] },
  coldStart: /-o greeter\.o/,
};
