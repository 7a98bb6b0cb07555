### double brackets with strings
x='a b'; t() { printf $?; }; [[ $x == 'a b' ]]; t; [[ $x == a* ]]; t; [[ $x == "a*" ]]; t; [[ $x != *c ]]; t; [[ -z $u ]]; t; [[ $u ]]; t; [[ a < b ]]; t; [[ $x == @(a|c)\ b ]]; t
### double brackets combine
touch f; [[ -f f && ( ! -d f || -e no ) ]] && echo a; [[ 1 -eq 2 ||
  2+1 -gt 2 ]] && echo b; [[ -n a || $(touch g) ]]; ls
### regular expressions
[[ v1.22 =~ ^v([0-9]+)\.([0-9]+)(-.*)?$ ]] && printf '[%s]' "${BASH_REMATCH[@]}"; r='a|b c'; [[ 'b c' =~ $r ]]; echo $?; [[ axb =~ "a.b" ]]; echo $?; [[ 'a b' =~ ^(a b|c)$ ]]; echo $?
### nocasematch
shopt -s nocasematch; [[ ABC == a* ]] && case X in x) echo yes; esac
### arithmetic commands
((1 < 2)); echo $?; ((0)); echo $?; ((x = 3, x *= 2)); let 'y = x + 1' y++; echo $x $y; ((echo a); (echo b)) | cat
### counted loops
for ((i = 0, j = 5; i < j; i++, j--)); do ((i == 1)) && continue; echo $i $j; done; for ((;;)); do break; done
### falling through
case a in a) echo 1;& b) echo 2;;& c) echo 3;; *) echo 4;; esac
### function keyword
function f { echo f; }; function my-g() { echo g; }; f; my-g; declare -F f; declare -F no; echo $?; type -t f cd cat if
### local starts unset
x=1; f() { local x; echo "[${x-unset}]"; declare y=2; declare -g z=3; }; f; echo "[$y]" $z
### attributes
declare -i n=2+3; n+=4; declare -u u=ab; declare -l l=AB; declare -rx c=1; echo $n $u $l; declare -p n c
c=2
echo $? $c
### namerefs
f() { local -n out=$1; out=set; }; f v; echo $v; g() { local -n list=$1; list+=(b); }; a=(a); g a; echo ${a[@]}
### exported functions
f() { echo "f $1"; }; export -f f; echo x | xargs bash -c 'f $0'
### echo options
echo 'a\tb'; echo -e 'a\tb'; echo -ne 'c\n'; echo -E 'd\n'; echo -x
### printf into a variable
printf -v x '%03d' 7; printf -v 'a[1]' %s y; echo $x ${a[1]}
### read options
read <<<' a '; echo "[$REPLY]"; read -n 2 x <<<éab; read -d , y <<<p,q; echo $x $y; printf 'a\0b\0' | while IFS= read -rd '' f; do echo $f; done; sleep 0.3 | read -t 0.02; echo $?
### pipefail
false | (exit 3) | true; echo $? ${PIPESTATUS[@]}; set -o pipefail; (exit 2) | (exit 3) | true; echo $?; yes | head -1; echo $?
### strict mode
set -euo pipefail; x=$(false; echo on); echo $x; ((1)); false | true; echo no
### error trap
trap 'echo err $? $LINENO' ERR; false
false || true; f() { false; true; }; f
set -E; f; (exit 2)
### exit trap on a signal
bash -c 'trap "echo cleanup" EXIT; touch ready; while :; do sleep 0.02; done' & until [ -e ready ]; do sleep 0.01; done; kill $!; wait $!; echo $?
### source with arguments
echo 'echo $1' >s; set -- a; source ./s b; echo $1; source ./no; echo $?
### directory stack
mkdir a b; pushd a >/dev/null; pushd ../b >/dev/null; dirs | wc -w; popd >/dev/null; basename $PWD; popd >/dev/null; ls; popd; echo $?
### jobs
sleep 9 & sleep 9 & jobs; kill %1 $(jobs -p); wait; echo done
### wait for the first
sleep 9 & p=$!; (exit 4) & wait -n; echo $?; kill $p
### xtrace quotes
{ set -x; x='a b'; echo "$x" >/dev/null; { set +x; } 2>/dev/null; } 2>&1
### special built-ins do not end the shell
shift 3; echo $?; eval 'if'; echo $?; x=1 :; echo "[$x]"
### time
{ time echo a; } 2>&1 | cut -c-4
### saving traps
trap 'echo a' INT EXIT; saved=$(trap); trap - INT EXIT; eval "$saved"; trap -p INT
### the failed command
set -u; f() { echo ${BASH_LINENO[0]}; }
f; trap 'echo "$BASH_COMMAND"' ERR; test a = "$0"
### return trap
f() { trap 'echo back' RETURN; g; echo f; }; g() { echo g; }; f; g
### local options
f() { local - a=1; set -f; echo *; }; touch x; f; echo *
### descriptors in variables
exec {fd}>f; echo a >&$fd; exec {fd}>&-; cat f; echo b >&$fd; echo $?
### the last argument
mkdir -p d/e && cd $_ && basename $PWD
### waiting twice
(exit 3) & p=$!; wait $p; wait $p; echo $?
### printf with a time
printf '%(%Y-%m)T %s\n' 86400 a
### errexit at the end of a function
set -e; f() { [ -n "" ] && echo x; }; f || echo r; g() { local x; x=$(false) || return 3; }; g || echo $?; f; echo no
