### echo
echo a  b; echo -n c; echo 'd\te\n\0101\\'; echo -e f; echo 'g\ch'; echo; echo -- -n
### printf strings
printf '[%s][%5s][%-5s][%.2s][%c][%%]\n' a b c def ghi
### printf integers
printf '%d %5d %-5d| %05d %+d %x %X %#x %o %u %.3d %i\n' 1 2 3 -4 5 255 255 255 8 9 7 0x10
### printf floats
printf '%f %.2f %8.3f %e %g %g %g %G %.0f\n' 1.5 2.345 3.14159 1234.5 0.0001 1e10 100 1e-10 2.5
### printf reuses its format
printf '%s=%s;' a 1 b; printf '%d\n'; printf 'x\n' ignored
### printf escapes
printf 'a\tb\101\\\n'; printf '%b|%s\n' 'a\nb\0101' 'a\nb'; printf '%b' 'x\cy' z
### printf stars and characters
printf '%*d|%-*s|%.*f|%d\n' 4 1 3 a 1 2.25 "'A"
### printf with a bad number
printf '%d\n' 12x; echo $?; printf -- '-%s\n' a
### test strings
t() { test "$@"; printf $?; }; t; t ''; t a; t -n ''; t -z ''; t a = a; t a != a; t a '<' b; t -n; t ! ''; t = = =; t ! = a
### test integers
t() { [ "$@" ]; printf $?; }; t 1 -eq 01; t 1 -ne 1; t -1 -lt 0; t 2 -le 1; t ' 3' -gt 2; t a -ge 1; t '' -eq 0
### test files
mkdir d; touch e; echo x >f; chmod +x f; ln -s f l; ln -s no b
for p in d e f l b no; do for o in e f d s x L r; do test -$o $p; printf $?; done; echo; done
### test compares files
touch -d 2020-01-01 a; touch b; ln a c; [ b -nt a ] && [ a -ot b ] && [ a -ef c ] && ! [ a -ef b ] && echo yes
### test combines
t() { [ "$@" ]; printf $?; }; t a -a ''; t a -o ''; t ! a = b; t '(' a = b -o 1 -eq 1 ')' -a x; t a = a -o a = b -a ''; t a b
### missing bracket
[ a; echo $?
### read splits
echo '  a  b  c  d  ' | { read x y z; echo "[$x][$y][$z]"; }; echo a | { read x y; echo "[$x][$y]"; }
### read with separators
for l in a:b:c:d a::b a:b: a:b::; do echo $l | { IFS=: read x y; echo "[$x][$y]"; }; done
### read and backslashes
printf 'a\\ b c\\\nd\n' >f; read x y <f; echo "[$x][$y]"; read -r x y <f; printf '[%s][%s]' "$x" "$y"
### read keeps blanks with an empty IFS
echo '  a  ' | { IFS= read -r l; echo "[$l]"; }
### read at the end of input
printf a | { read x; echo $? $x; read x; echo $? "[$x]"; }
### read takes one line
printf '1\n2\n3\n' | { read a; cat; }
### cd
mkdir -p a/b; top=$PWD; cd a/b; echo ${PWD#$top}; cd ..; echo ${PWD#$top} ${OLDPWD#$top}; cd - >/dev/null; basename $(pwd); cd no; echo $?
### cd through a symlink
mkdir -p a/b; ln -s a/b l; cd l; basename $(pwd); basename $(pwd -P); cd ..; ls; cd -P l; cd ..; ls
### cd home and CDPATH
mkdir -p h/x; HOME=$PWD/h; cd; basename $PWD; cd /; CDPATH=$HOME cd x | sed 's|.*/||'
### stages have their own directories
mkdir a b; touch a/1 b/2; (cd a; sleep 0.05; ls) | (cd b; ls; cat; sh -c ls)
### umask
umask 027; umask; umask -S; touch f; mkdir d; (umask 077; >g); sh -c '>h'; stat -c %a f d g h; umask g+w; umask
### getopts
while getopts ab:c o -a -b x -cby -- -a rest; do echo "$o[$OPTARG]"; done; echo $OPTIND
### getopts errors
set -- -x -b; while getopts :b: o; do echo "$o $OPTARG"; done; OPTIND=1; while getopts b: o; do echo "$o"; done
### getopts in a function
f() { OPTIND=1; while getopts v o; do echo $o; done; shift $((OPTIND - 1)); echo "$@"; }; f -v a; f b; f -vv
### command -v
f() { :; }; command -v f; command -v cd; command -v if; basename $(command -v cat); command -v nosuch; echo $?
### type
f() { :; }; type f cd if export; type nosuch; echo $?
### command tames special built-ins
command set -o nosuch; echo $?; command . ./missing; echo on
### set and its operands
set a b; echo $#; set -f; echo $#; set -- -x; echo $1; set --; echo $#
### unknown option
set -Z; echo no
### command exec keeps redirections
command exec 3>f; echo a >&3; cat f
### times and ulimit
times | wc -w; ulimit -n 1024 && ulimit -c 0 && ulimit -c
