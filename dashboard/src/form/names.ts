// Names sources and class files by their package, so that two called `Util` can both be in one program.

export const baseName = (path: string): string => path.slice(path.lastIndexOf("/") + 1);

const TOKENS = /\/\/.*|\/\*[\s\S]*?\*\/|"""[\s\S]*?"""|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|[\p{L}\p{N}_$.]+|[{};]/gu;

/** The words of a source that are outside all braces, comments and literals, each after a space. */
function outline(source: string): string {
  let [depth, words] = [0, ""];
  for (const [token] of source.matchAll(TOKENS)) {
    if (token === "{") depth++;
    else if (token === "}") depth--;
    else if (depth === 0 && !/^["'/]/.test(token)) words += ` ${token}`;
  }
  return words;
}

function folderOf(words: string): string {
  const name = words.match(/ package ([^;]+);/)?.[1];
  return name ? `${name.replaceAll(" ", "").replace(/\.+/g, "/")}/` : "";
}

/** The name that javac wants for pasted text: that of its public top-level type, if it has one. */
export function pastedName(source: string): string {
  const words = outline(source);
  const type = / (?:class|interface|enum|record) (\S+)/;
  return `${folderOf(words)}${(words.split(" public")[1]?.match(type) ?? words.match(type))?.[1] ?? "Main"}.java`;
}

/** The bytes after the tag of each kind of constant, but for text (JVMS 4.4). */
const CONSTANT_BYTES: Record<number, number> = { 5: 8, 6: 8, 7: 2, 8: 2, 15: 3, 16: 2, 19: 2, 20: 2 };
const TEXT_TAG = 1;

/** Such as `com/acme/Util`. Throws a `RangeError` if the bytes are not a class file. */
function declaredClass(bytes: Uint8Array): string {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength);
  if (view.getUint32(0) !== 0xcafebabe) throw new RangeError("not a class file");
  const starts: number[] = [];
  let offset = 10;
  for (let index = 1; index < view.getUint16(8); index++) {
    const tag = view.getUint8(offset++);
    const size = tag === TEXT_TAG ? 2 + view.getUint16(offset) : (CONSTANT_BYTES[tag] ?? 4);
    starts[index] = offset;
    offset += size;
    // A long or a double takes two places.
    if (tag !== TEXT_TAG && size === 8) index++;
  }
  const constant = (at: number): number => starts[view.getUint16(at)] ?? bytes.length;
  const name = constant(constant(offset + 2));
  return new TextDecoder().decode(bytes.subarray(name + 2, name + 2 + view.getUint16(name)));
}

/** A browser gives a file's base name only. */
export function uploadedName(name: string, bytes: Uint8Array): string {
  if (name.endsWith(".java")) return folderOf(outline(new TextDecoder().decode(bytes))) + name;
  if (!name.endsWith(".class")) return name;
  try {
    return `${declaredClass(bytes)}.class`;
  } catch {
    // The server says what is wrong with it.
    return name;
  }
}
