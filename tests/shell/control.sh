### and-or lists
true && echo a || echo b; false && echo c || echo d; true || echo e && echo f; false && true; echo $?
### negation
! true; echo $?; ! false; echo $?; ! echo a | grep -q b; echo $?
### if, elif and else
for n in 1 2 3; do if [ $n = 1 ]; then echo one; elif [ $n = 2 ]; then echo two; else echo many; fi; done
### status of an if that takes no branch
if false; then :; fi; echo $?; if (exit 3); then :; else echo $?; fi
### while and until
i=0; while [ $i -lt 3 ]; do i=$((i + 1)); echo $i; done; until [ $i = 0 ]; do i=$((i - 1)); done; echo $i $?
### for over the arguments
set -- a 'b c'; for x; do echo $x; done; for x do echo $x; done; for x in; do echo no; done
### status of a loop
for x in 1; do false; done; echo $?; false; while false; do :; done; echo $?
### break and continue
for i in 1 2 3; do for j in a b c; do [ $j = b ] && continue 2; [ $i = 3 ] && break 2; echo $i$j; done; done
### break past the outermost loop
for i in 1 2; do break 9; done; echo $i; break; echo on
### case patterns
for w in abc a.c 7 '' '*' -x; do case $w in a?c | x) echo 1;; [0-9]) echo 2;; '') echo 3;; \*) echo 4;; *) echo 5; esac; done
### case with variables
p='a*'; case abc in "$p") echo literal;; $p) echo pattern; esac
### bracket expressions
for w in a ] - B 5; do case $w in []a]) echo 1;; [x-]) echo 2;; [[:upper:]]) echo 3;; [!a-z]) echo 4; esac; done
### status of case
false; case a in b) ;; esac; echo $?; false; case a in a) echo $?;; esac; case a in esac
### groups share state and subshells do not
x=1; { x=2; }; (x=3; f() { :; }; cd /; set -f; umask 077; exit 4); echo $? $x; ls; command -v f
### pipeline stages are subshells
x=1; echo 2 | read x; x=3 | :; echo $x; echo a | exit 3; echo $?
### status of a pipeline
false | true; echo $?; true | false; echo $?
### functions
f() { echo "$# $1"; return 3; }; set -- outer; f a b; echo $? $1
### function bodies
f() (x=2); g() if true; then echo g; fi; h()
{ echo h; } >out; x=1; f; g; h; cat out; echo $x
### return keeps the last status
f() { false; return; }; f; echo $?; g() { for i in 1; do while :; do return 4; done; done; }; g; echo $?
### return in a subshell
f() { (return 3); echo $?; }; f
### local variables are dynamically scoped
g() { echo $x; x=g; }; f() { local x=f y; g; echo $x; }; x=top; f; echo $x
### local keeps the outer value
x=1; f() { local x; echo "[$x]"; unset x; echo "[$x]"; }; f; echo $x
### recursion
f() { if [ $1 -le 1 ]; then echo 1; else echo $(($1 * $(f $(($1 - 1))))); fi; }; f 15
### deep recursion
f() { if [ $1 -gt 0 ]; then f $(($1 - 1)); else echo bottom; fi; }; f 900
### endless recursion
f() { f; }; f; echo no
### a function can replace itself
f() { f() { echo new; }; echo old; }; f; f
### functions hide utilities
cat() { echo mine; command cat "$@"; }; echo a | cat; echo() { printf 'x\n'; }; echo a
### exit status wraps
(exit 256); echo $?; (exit 300); echo $?; false; exit
### eval
c='x=1; echo $x'; eval "$c"; eval echo '$((x + 1))'; false; eval; echo $?; for i in 1 2; do eval break; done; echo $i
### syntax error in eval
eval 'if'; echo no
### dot
printf 'x=1\nreturn 3\nx=2\n' >lib; . ./lib; echo $? $x; . ./missing; echo no
### errexit
set -e; echo a; false; echo b
### errexit spares conditions
set -e; if false; then :; fi; false || true; false && true; ! true; while false; do :; done; { false && true; }; echo on
### errexit is off inside a tested function
set -e; f() { false; echo in; }; f || echo no; f; echo no
### errexit and subshells
set -e; (false; echo no) | cat; x=$(false; echo no) || echo failed; echo $(false); (false); echo no
### errexit and assignments
set -e; x=$(exit 3); echo no
### errexit at the end of a list
set -e; true && false; echo no
### xtrace
{ set -x; x=1; echo a $x >/dev/null; set +x; } 2>&1
### noexec
sh -n -c 'echo no'; echo $?; sh -n -c 'if'; echo $?
### aliases
alias say='echo said ' w=word ls='ls -d'
say w w; ls .; alias w; unalias w
say w
