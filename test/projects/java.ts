import { NEW_TEST, type Row } from './row.ts';

const SOURCE = 'src/main/java/Greeter.java';

const dependency = (group: string, artifact: string, version: string): string =>
  `<dependency><groupId>${group}</groupId><artifactId>${artifact}</artifactId><version>${version}</version></dependency>`;

const testOf = (name: string, actual: string, expected: string): Record<string, string> => ({
  [`src/test/java/Test_${name}.java`]: `public class Test_${name} {
  @org.junit.Test
  public void ${name}() {
    System.out.println("${name}");
    org.junit.Assert.assertEquals(${expected}, ${actual});
  }
}
`,
});

export const JAVA: Row = {
  name: 'Java, Maven',
  files: {
    '.gitignore': 'target/\n',
    'pom.xml': `<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>com.example</groupId>
  <artifactId>greeter</artifactId>
  <version>1.0.0</version>
  <properties>
    <maven.compiler.source>11</maven.compiler.source>
    <maven.compiler.target>11</maven.compiler.target>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
  </properties>
  <dependencies>
    ${dependency('junit', 'junit', '4.13.2')}
    ${dependency('org.apache.commons', 'commons-lang3', '3.14.0')}
  </dependencies>
</project>
`,
    [SOURCE]: `public class Greeter {
  static String greet(String name) { return "Hello, " + org.apache.commons.lang3.StringUtils.capitalize(name); }
}
`,
    ...testOf('greets', 'Greeter.greet("ada")', '"Hello, Ada"'),
  },
  setUp: 'mvn -B -q test-compile',
  gate: 'mvn -B -q clean test',
  broken: { edits: [[SOURCE, 'Hello', 'Goodbye']] },
  correct: {
    edits: [[SOURCE, '  static', '  static String shout(String text) { return text + "!"; }\n  static']],
    newFiles: testOf(NEW_TEST, 'Greeter.shout("a")', '"a!"'),
  },
  dependencyByEdit: {
    edits: [['pom.xml', '<dependencies>', `<dependencies>\n    ${dependency('org.json', 'json', '20240303')}`]],
    newFiles: testOf('lists', 'new org.json.JSONArray().put(1).toString()', '"[1]"'),
  },
};
