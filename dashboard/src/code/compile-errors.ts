// Reads the errors out of javac's text.

export interface CompileError {
  file: string;
  /** Counted from 1. */
  line: number;
  /** Counted from 0. */
  column: number;
  message: string;
}

/** The place and the message, then the line itself, a caret under the column, and indented details. */
const ERROR = /([^\s:][^\n:]*\.java):(\d+): error: (.*)(?:\n.*\n([ \t]*)\^((?:\n {2}.*)*))?/g;

export function compileErrors(text: string): CompileError[] {
  return Array.from(text.matchAll(ERROR), ([, file = "", line, message = "", indent = "", details = ""]) => ({
    file,
    line: Number(line),
    column: indent.length,
    message: message + details,
  }));
}
