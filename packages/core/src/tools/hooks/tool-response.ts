type Input = Record<string, unknown>;

function linesOf(text: string): string[] {
  return text.replace(/\n$/, '').split('\n');
}

/** Notices, such as that nothing was found, are sentences or stand in brackets. */
function pathsIn(text: string): { filenames: string[]; numFiles: number } {
  const filenames = linesOf(text).filter((line) => line && !/^\[.*\]$| .*\.$/.test(line));
  return { filenames, numFiles: filenames.length };
}

const RESPONSES: Record<string, (input: Input, text: string) => object> = {
  write_file: ({ file_path: filePath, content }, text) => ({
    type: /^Created /m.test(text) ? 'create' : 'update',
    filePath,
    content,
    success: true,
  }),
  edit_file: (input) => ({
    filePath: input.file_path,
    oldString: input.old_string,
    newString: input.new_string,
    replaceAll: input.replace_all ?? false,
    userModified: false,
    success: true,
  }),
  read_file: ({ file_path: filePath, offset }, content) => ({
    type: 'text',
    file: { filePath, content, numLines: linesOf(content).length, startLine: offset || 1 },
  }),
  run_command: (_, stdout) => ({ stdout, stderr: '', interrupted: false, isImage: false }),
  glob: (_, text) => pathsIn(text),
  grep: ({ filesOnly, count }, content) =>
    filesOnly
      ? { mode: 'files_with_matches', ...pathsIn(content) }
      : { mode: count ? 'count' : 'content', content, numLines: linesOf(content).length },
  web_fetch: ({ url }, result) => ({ url, result }),
};

/** A tool's result in the shape of Claude Code's `tool_response`. `input` has that program's names for the arguments. */
export function responseOf(tool: string, input: Input, text: string): object {
  const content = [{ type: 'text', text }];
  return RESPONSES[tool]?.(input, text) ?? (tool.startsWith('mcp__') ? content : { content });
}
