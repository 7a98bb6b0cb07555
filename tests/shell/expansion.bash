### braces
x=v; echo a{b,c}d {a,b}{1,2} {a,{b,c}} {,x}y {a} {} "{a,b}" {a\,b,c} {$x,"p q"} {a,b
### sequences
echo {1..4} {3..1} {a..e..2} {08..10} {-1..1} {1..10..4} {1..a}
### substrings
x=abcdéf; echo ${x:2} ${x:1:2} ${x: -2} ${x:1:-1} ${x:(-3):1} "[${x:9}]" ${#x} ${x::2}
### replacement
x=a.b.c; echo ${x/./-} ${x//./-} ${x/#a/X} ${x/%c/X} ${x//[ab]} ${x/.*/} ${x//./\/}; p=/a/b; echo ${p//\//_} "${p/"/a"/'q'}"
### case
x=hello Y=WORLD; echo ${x^} ${x^^} ${Y,} ${Y,,}
### indirection
x=1 n=x; a=(p q); r='a[1]'; echo ${!n} ${!r}; pre_a=1 pre_b=2; echo ${!pre_*}; n=u; echo ${!n:-none}
### quoting for reuse
x="it's a"; echo ${x@Q}; printf '%q %q %q\n' "$x" '' $'a\nb'
### ANSI-C quotes
printf '[%s]' $'a\tb\n' $'\x41\101\u00e9' $'it\'s' $'\e[0m' "$'x'"
### here-strings
x='a  b'; cat <<<$x; read p q <<<"$x"; echo $q
### process substitution
diff <(seq 2) <(seq 3); while read l; do n=$l; done < <(seq 3); echo $n; sh -c 'cat "$1"' - <(echo child)
### output substitution
(echo a | tee >(tr a A) >/dev/null) | cat; (exec > >(sed 's/^/> /'); echo b) | cat
### reading a file
echo a >f; echo "$(<f)"
### both outputs
f() { echo o; echo e >&2; }; f &>a; f &>>a; f >&b; cat a b; f |& wc -l
### ambiguous redirect
x='a b'; echo hi >$x; echo $?
### globstar
mkdir -p s/a/b; touch s/1.js s/a/2.js s/a/b/3.js; echo s/**/*.js; shopt -s globstar; echo s/**/*.js; echo **; echo **/; echo s/**
### nullglob and dotglob
touch .h v; shopt -s nullglob; echo [ *.no ]; shopt -s dotglob; echo *; shopt -q dotglob; echo $?; shopt -u dotglob; shopt dotglob
### extglob
shopt -s extglob
touch a.js b.ts c.md; echo *.@(js|ts) !(*.md) ?(a|b).*; x='  pad'; echo "${x##+( )}"; case aab in *(a)b) echo yes; esac
### arithmetic forms
i=1; echo $((i++)) $((++i)) $((i--)) $i $((2 ** 10)) $((2#101)) $((10#08)) $((1, 2)); e='i + 1'; echo $((e * 2)); a=(4 5); echo $((a[1] + a[0]))
### an arithmetic error ends its line
echo $((1 / 0)); echo no
echo next
### special variables
f() { echo ${FUNCNAME[0]}; }; f; echo $LINENO
echo $LINENO ${BASH_VERSINFO[0]}; ((RANDOM < 32768 && SECONDS < 9)) && echo ok; echo 'echo ${BASH_SOURCE[0]}' >s; source ./s; bash s
### translated strings
echo $"a b" "$"'c'
