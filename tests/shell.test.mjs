// What the shell does that dash cannot be asked about: its messages, its limits and its prompt.

import assert from "node:assert/strict";
import { it } from "node:test";
import { inScratch, runInSandbox, transcript } from "./support/run.mjs";

function check(name, script, stdout, status, stderr = "") {
  it(name, async () => {
    const result = await inScratch(undefined, (cwd) => runInSandbox(["sh", "-c", script], { cwd }));
    assert.deepEqual([transcript(result), result.stderr], [transcript({ stdout, status }), stderr]);
  });
}

check(
  "a script saved with a BOM and CRLF runs",
  String.raw`printf '\357\273\277#!/bin/sh\r\nif true; then\r\necho a\r\nfi\r\n' >s; chmod +x s; ./s; . ./s; sh <s`,
  "a\na\na\n",
  0,
);
check(
  "a stray CRLF is named",
  String.raw`printf 'true\nls\r\n' >s; sh s`,
  "",
  127,
  "s: 2: ls\\r: not found (a line ends in CR LF, as on Windows)\n",
);
check(
  "native code is named",
  String.raw`printf '\177ELF\0\0\0' >e; chmod +x e; ./e`,
  "",
  126,
  "sh: 1: ./e: cannot execute binary file: native code can't run in this sandbox\n",
);
check(
  "a syntax error names its line",
  "echo a\n\nif true; fi",
  "a\n",
  2,
  'sh: 3: Syntax error: "fi" unexpected (expecting "then")\n',
);
for (const script of [
  "f() { f; }; f",
  "x='eval $x'; eval $x",
  "f() { f | f2; }; f2() { :; }; f; exit 2",
  "f() { x=$(f); }; f",
]) {
  it(`endless recursion is an error: ${script}`, async () => {
    const result = await inScratch(undefined, (cwd) => runInSandbox(["sh", "-c", script], { cwd }));
    assert.match(result.stderr, /^(sh: 1: maximum recursion depth reached\n)+$/);
    assert.equal(result.status, 2);
  });
}
check("deep nesting is refused", "( ".repeat(5000), "", 2, "sh: 1: Syntax error: nested more than 100 levels deep\n");
check(
  "a huge brace expansion is refused",
  "bash -c 'echo {1..9999}{1..9999}'",
  "",
  1,
  "bash: line 1: brace expansion is too large\n",
);
check(
  "an interactive shell goes on after errors, over pipes too",
  String.raw`printf 'fi\nfor i in 1 2\ndo echo $i; done\nexit 4\n' | sh -i`,
  "1\n2\n",
  4,
  '$ sh: Syntax error: "fi" unexpected\n$ > $ ',
);
check("the last command takes the shell's place", "sh -c 'echo $$; node -p process.pid' | uniq | wc -l", "1\n", 0);
check(
  "ps, pgrep and pkill see background jobs",
  "sleep 99 & until pgrep -x sleep >/dev/null || [ $? != 1 ]; do :; done; ps -o cmd= -p $!; pkill -f '^sleep 99'; wait $!",
  "sleep 99\n",
  143,
);
check(
  "tar does not follow a link out of its directory",
  "mkdir a b b/l out to; ln -s ../out a/l; touch b/l/f; tar cf t.tar -C a l -C ../b l/f; tar xf t.tar -C to; ls out",
  "",
  0,
  "tar: l/f: a symbolic link leads out of the directory\n",
);
check(
  "the utilities describe the sandbox as node:os does",
  `[ "$(uname -snrm) $(whoami) $(id -u) $(nproc)" = "$(node -p '[os.type(), os.hostname(), os.release(), os.machine(),
    os.userInfo().username, process.getuid(), os.availableParallelism()].join(" ")')" ]`,
  "",
  0,
);
check(
  "the REPL takes several lines, await and import",
  `node -i <<'END' | tail -n +3
const answer = {
  value: await Promise.resolve(42),
}
import path, {
  basename as base
} from "node:path"; base("/a/b") + path.sep + answer.value
import { missing } from "node:path"
END`,
  `> | | undefined
> | | 'b/42'
> import { missing } from "node:path"
         ^^^^^^^
Uncaught:
SyntaxError: The requested module 'node:path' does not provide an export named 'missing'
> `,
  0,
);

// Pieces of each small language that a utility reads, and how to hand it the pieces as `$@` or as `$*`.
const LANGUAGES = {
  'sed -E "$*"': "s / / / y a é \\ \\1 & [ ] ^ $ * ( ) | { } ; , ! 1 0 ~ + p d N x g I \\n [:alpha:]",
  'awk "{$*}"':
    'print printf $ 1 0 - ( ) [ ] , ; = ++ "é" "%d" "%*s" / a NF in ? : < ~ substr( split( gsub( length 1e99',
  'grep -o "$*"': "a é \\ \\( \\) \\{ \\} \\| \\1 \\< [ ] ^ $ * . , 1 - [:alpha:]",
  'printf "$*" 1 é -9': "% % \\ * . - 0 9 # d s c b q f g x é ( )T u",
  'tr "$*" "$1"': "a z é - \\ [ ] : * = 3 [:upper:] \\n",
  'find . "$@"': "( ) ! -o -a -name -type -size -mtime -perm -printf -newermt -maxdepth f +1 é % %T -9999999999999",
  'expr "$@"': "( ) + * / % : | & = 0 1 -1 é length substr index \\(",
  'test "$@"': "( ) ! -a -o = -n -f -eq 1 é",
  'chmod "$*" f': "u a + - = , r X s 7 é",
  'date -d "$1 $2 $3" "+$*"': "@ @1 1 -9 99999999 days years ago next 2024-01-31 % %9 %N é",
  'sort -k"$*"': "1 2 0 . , n b V é 4294967295",
  'cut -c"$*"': "1 2 0 - , é 4294967295",
};
for (const [command, words] of Object.entries(LANGUAGES)) {
  it(`any text is read or refused by ${command}`, async () => {
    const pieces = words.split(" ");
    let seed = 1;
    const random = (below) => (seed = (seed * 48271) % 2147483647) % below;
    const soup = () => Array.from({ length: 1 + random(7) }, () => `'${pieces[random(pieces.length)]}'`).join(" ");
    const calls = Array.from({ length: 1500 }, () => `try ${soup()}`).join("\n");
    // Inside the shell, a utility that trapped would take the shell with it.
    const script = `IFS=; printf 'aé a\\n1 2\\n' >in; touch f
try() { ${command} <in >/dev/null 2>&1; [ $? -le 2 ] || echo "$@"; }
${calls}
echo done`;
    const result = await inScratch(undefined, (cwd) => runInSandbox(["sh", "-c", script], { cwd }));
    assert.equal(transcript(result), "done\nexit: 0\n", result.stderr);
  });
}
