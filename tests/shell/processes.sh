### unknown command
nosuchcommand; echo $?; ./nosuch; echo $?
### not executable
echo 'echo a' >s; ./s; echo $?; mkdir d; ./d; echo $?
### script without a first line
echo 'echo "$0" $1' >s; chmod +x s; ./s a
### interpreter lines
printf '#!/bin/sh -e\necho a; false; echo b\n' >s; printf '#!/usr/bin/env sh\necho $1\n' >t; chmod +x s t; ./s; ./t x
### missing interpreter
printf '#!/no/such\n' >s; chmod +x s; ./s; echo $?
### PATH decides
mkdir bin; printf '#!/bin/sh\necho mine\n' >bin/cat; chmod +x bin/cat; PATH=$PWD/bin:$PATH cat; PATH=/none ls; echo $?
### script file
printf 'echo $0 $#\nexit 3\n' >s; sh s a b; echo $?; sh missing; echo $?
### script on standard input
printf 'echo $1\nif true; then\necho "a\nb"\nfi\ncat <<E\nx\nE\nexit 4' | sh -s arg; echo $?
### exec replaces the shell
sh -c 'echo $$; exec sh -c "echo \$\$"; echo no' | uniq | wc -l; (exec echo a; echo no); exec nosuch; echo no
### endless writers end with their readers
yes | head -n 2; while :; do echo a; done | head -n 1; seq 999999999 | sed 2q; sh -c yes | sh -c 'head -n 1'
### a broken pipe is status 141
{ yes; echo $? >f; } | true; cat f
### a busy stage lets the others run
{ echo a; until [ -e done ]; do :; done; } | { read x; touch done; echo $x; }
### large pipes
head -c 20000000 /dev/zero | cat | sh -c cat | wc -c
### large substitution
x=$(seq 100000); echo ${#x}
### background status
(exit 3) & wait $!; echo $?; false & echo $?; wait; echo $?; wait 99999; echo $?
### background jobs see the shell's state
x='a "b" $c'; f() { echo "$x" "$@" "$y"; }; set -- 1 '2 3'; mkdir d; cd d; y=e f "$@" >out & wait; cat out
### background jobs keep options and the pid
set -e; p=$$; { [ $p = $$ ] && echo same; false; echo no; } & wait $! || echo $?
### background here-document
cat <<E &
$((1 + 1))
E
wait
### background input is empty
echo a | { cat & wait; }; echo end
### background jobs run at the same time
{ until [ -e b ]; do sleep 0.01; done; echo second; } & echo first; touch b; wait
### background descriptors
exec 7>f; echo a >&7 & wait; cat f
### the pid of a background command is its own
sh -c 'echo $$' >f & wait; [ $! = $(cat f) ] && echo same
### kill
sleep 9 & kill $!; wait $!; echo $?; sleep 9 & kill -9 $!; wait $!; echo $?; kill -0 $!; echo $?
### kill a busy loop
while :; do :; done & kill -s HUP $!; wait $!; echo $?
### signal names
kill -l 15; kill -l 137
### exit trap
trap 'echo bye $?' EXIT; echo a; exit 3
### exit trap sets the status
trap 'exit 5' 0; true
### exit trap after an error
trap 'echo bye' EXIT; set -e; false
### traps are not inherited
trap 'echo outer' EXIT; (trap 'echo inner' EXIT; echo a); (echo b); echo $(echo c)
### signal trap
trap 'echo caught; false' USR1 TERM; kill -USR1 $$; echo $?; kill $$; echo on
### ignoring and resetting
sh -c 'trap "" TERM; kill $$; echo alive; trap - TERM; kill $$; echo no'; echo $?
### listing traps
trap 'echo a' INT; trap '' HUP; trap; trap x NOSUCH; echo $?
### a trap cuts wait short
trap 'echo caught' USR1; sleep 9 & p=$!; (sleep 0.1; kill -USR1 $$) & wait $p; echo $?; kill $p
### a trap reaches a busy loop
trap 'echo stop; exit 7' TERM; (sleep 0.05; kill $$) & while :; do :; done
### timeout
timeout 0.05 sleep 9; echo $?; timeout 9 sh -c 'exit 3'; echo $?; timeout --preserve-status 0.05 sh -c 'sleep 9; :'; echo $?; timeout 1 nosuch; echo $?
### timeout escalates
timeout -k 0.05 0.2 sh -c 'trap "" TERM; while :; do :; done'; echo $?
### env
env -i A=1 B=2 env; A=1 env -u A printenv A; echo $?; mkdir d; env -C d sh -c 'basename $PWD'; env nosuch; echo $?; env -S 'echo a "b c"'
### xargs
printf 'a b\n"c d" e\\ f\n' | xargs printf '[%s]'; seq 5 | xargs -n 2; printf 'a b\0c\0' | xargs -0 -n1 echo x; seq 4 | xargs -L 3
### xargs replaces
printf ' a b\nc\n' | xargs -I {} echo '<{}>' {}; printf a,b | xargs -d , echo
### xargs without input
xargs echo a </dev/null; xargs -r echo b </dev/null
### xargs statuses
echo a | xargs false; echo $?; echo a | xargs nosuch; echo $?; echo a | xargs sh -c 'exit 255'; echo $?
### xargs in parallel
printf 'a\nb\n' | xargs -P 2 -I N sh -c 'touch N; until [ -e a -a -e b ]; do sleep 0.01; done; echo met'
### xargs with many words
seq 100000 | xargs echo | wc -w
### which
basename $(which cat); which nosuch; echo $?
### nohup
nohup sh -c 'kill -HUP $$; echo alive'
