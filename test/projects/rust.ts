import { NEW_TEST, type Row } from './row.ts';

const testOf = (name: string, actual: string, expected: string): Record<string, string> => ({
  [`tests/${name}.rs`]: `#[test]\nfn ${name}() {\n    assert_eq!(${actual}, ${expected});\n}\n`,
});

const WARM: Row = {
  name: 'Rust, cargo with a warm target',
  files: {
    '.gitignore': 'target/\n',
    'Cargo.toml': '[package]\nname = "greeter"\nversion = "1.0.0"\nedition = "2021"\n\n[dependencies]\nitoa = "1"\n',
    'src/lib.rs': 'pub fn greet(n: u8) -> String {\n    format!("Hello, {}", itoa::Buffer::new().format(n))\n}\n',
    ...testOf('greets', 'greeter::greet(7)', '"Hello, 7"'),
    'fixture.txt': 'Hello',
    ...testOf(
      'reads',
      'std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/fixture.txt")).unwrap()',
      '"Hello"',
    ),
  },
  setUp: 'cargo fetch',
  gate: 'cargo test',
  rebuild: 'touch src/lib.rs && cargo test',
  broken: { edits: [['src/lib.rs', 'Hello', 'Goodbye']] },
  alsoBroken: { 'test data': { edits: [['fixture.txt', 'Hello', 'Goodbye']] } },
  correct: {
    edits: [
      ['src/lib.rs', 'pub fn greet', 'pub fn shout(s: &str) -> String {\n    s.to_uppercase()\n}\n\npub fn greet'],
    ],
    newFiles: testOf(NEW_TEST, 'greeter::shout("a")', '"A"'),
  },
  dependencyByEdit: {
    edits: [['Cargo.toml', 'itoa =', 'hex = "0.4"\nitoa =']],
    newFiles: testOf('encodes', 'hex::encode("a")', '"61"'),
  },
  dependencyByCommand: {
    command: 'cargo add semver@1',
    newFiles: testOf('versions', 'semver::Version::new(1, 2, 3).to_string()', '"1.2.3"'),
  },
  coldStart: /Compiling itoa/,
};

export const RUST: Row[] = [
  WARM,
  {
    ...WARM,
    name: 'Rust, a target folder outside the project',
    outside: '../target',
    env: { CARGO_TARGET_DIR: '$ROOT/target' },
    dependencyByEdit: undefined,
    dependencyByCommand: undefined,
    coldStart: undefined,
  },
];
