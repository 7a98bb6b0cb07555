### statuses
echo abc >f; grep b f; echo $?; grep x f; echo $?; grep a missing; echo $?; grep -q a missing f; echo $?; grep -s a missing; echo $?
### selecting
printf 'one\nTwo\nthree\n' >f; grep -i t f; grep -v o f; grep -c e f; grep -n e f; grep -m1 e f; grep -x one f; grep -e one -e Two f
### basic syntax
printf 'a+b\naab\na|b\n(a)\n*a\na^b$c\n' >f; for p in 'a+b' 'a\+b' 'a|b' 'a\{2\}' '(a)' '\(a\)\1' '*a' 'a^b$c' '^a.b$' 'x\|(a'; do grep -c "$p" f; done
### extended syntax
printf 'a+b\naab\nab\n{x\n' >f; for p in 'a+b' 'a\+b' '^(a|x){2}b' '^a?b' '\{x' 'a{,1}b' 'b$|^a'; do grep -Ec "$p" f; done
### brackets
printf 'a]\nb-\nc\\\n1\né\n' >f; for p in '[]]' '[x-]' '[\]' '[[:digit:]]' '^[^a-c]$' '^[[:alpha:]]$' '[&~]'; do grep -c "$p" f; done
### words
printf 'foo bar\nfoobar\nfoo_x\n-foo-\n' >f; grep -w foo f; grep '\<bar\>' f; grep -o '\w\+\s' f; grep -w -- -foo f
### fixed strings
printf 'a.c\nabc\n' >f; grep -F a.c f; printf 'abc\nzzz\n' >p; grep -Ff p f; grep -f /dev/null f; echo $?
### only matches
echo 'a1 b22 c333' | grep -o '[0-9]*'; echo abcd | grep -oE 'a|abc|ab'; echo xay | grep -bo a
### perl syntax
echo 'version: 1.2.3' | grep -oP '(?<=: )\d+\.\d+'; echo 'k=v' | grep -oP 'k=\K.*'
### context
seq 12 >f; grep -A1 -E '^(2|3|9)$' f; grep -nB2 -e '^5' -e '^9' f; grep -C1 6 f; grep -1 12 f
### several files
echo a >x; echo b >y; grep a x y; grep -h a x y; grep -H a x; grep -l a x y; grep -L a x y; grep -c a x y
### recursive
mkdir -p s/n; echo hit >s/a.js; echo hit >s/b.md; echo hit >s/n/c.js; grep -r hit | sort; grep -rl --include='*.js' hit s | sort; grep -rn --exclude-dir=n --exclude='*.md' hit .
### binary files
printf 'a\0b\n' >f; grep a f; echo $?; grep -I a f; echo $?; grep -ac a f
### colour
echo abc | grep --color=always -n b
### bad expression
grep '\(' /dev/null; echo $?; grep '[' /dev/null; echo $?
### unterminated line
printf 'a\nb' | grep b
