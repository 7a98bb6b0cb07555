### defaults
e=; s=v; echo "${u-a} ${e-b} ${s-c} ${u:-d} ${e:-e} ${s:-f}"
### alternatives
e=; s=v; echo "${u+a} ${e+b} ${s+c} ${u:+d} ${e:+e} ${s:+f}"
### assigning defaults
e=; echo "${u=a} ${e=b} ${e:=c}" $u $e
### required parameter
(echo ${u?gone}; echo no); echo $?; e=; echo ${e?}; echo ${e:?}; echo no
### operand is expanded only when used
s=1; echo ${s:-$(touch made)} ${u:+$(touch made)}; ls
### operand quoting
printf '[%s]' ${u:-a b} "${u:-a b}" ${u:-"a b"} "${u:-'a'}" ${u:-'a b'} "${u:-"a}b"}" "${u:-\}}" ${u:-} "${u:-}"
### length
x=hello; set -- a bcd; echo ${#x} ${#u} ${#} ${#2} ${##}
### prefixes and suffixes
p=/a/b.tar.gz; echo ${p#*/} ${p##*/} ${p%.*} ${p%%.*} ${p#x} ${p%[a-z]} ${p#?}
### quoted patterns
x='a*b*c'; p='*'; echo "${x#*$p}" "${x#*"$p"}" "${x%\**}" "${x%'*'c}" "${x##$p}."
### nested trimming
x=abcdef; echo "${x%"${x#??}"}" ${x#${x%?}}
### positional parameters
set -- 1 2 3 4 5 6 7 8 9 ten; echo $1 $9 $10 ${10} ${11}. $#
### at and star
set -- 'a b' '' c; printf '[%s]' "$@"; printf '<%s>' "$*" $@ $*; printf '{%s}' "x$@y"
### at with no arguments
f() { echo $#; }; f "$@"; f "$*"; f "x$@"; f ${1+"$@"}; f "$@"""
### star joins by IFS
set -- a b c; IFS=:-; echo "$*"; x=$*; echo "$x"; IFS=; echo "$*"; unset IFS; echo "$*"
### default from the arguments
set -- a 'b c'; printf '[%s]' "${u:-$@}" ${u:-"$@"} "${@:-none}"; set --; echo "${@:-none}"
### splitting at white space
x='  a	 b
 c  '; printf '[%s]' $x; printf '<%s>' L${x}R
### splitting at other separators
IFS=:; for x in a:b a::b :a a: a:: :; do printf '[%s]' $x; echo; done
### splitting at mixed separators
IFS=': '; x=' a : b  c:: d : '; printf '[%s]' $x
### literal text is not split
IFS=o; x=foo; printf '[%s]' hello$x "$x"o
### empty IFS
IFS=; x='a b'; set -- 1 2; printf '[%s]' $x $*
### empty results vanish unless quoted
e=; set -- $e $e$e "$e" $e""; echo $#
### assignments neither split nor glob
touch a; y='1  2'; x=$y z=* w=$(echo '3  4'); echo "$x" "$z" "$w"
### assignments see earlier ones
a=1 b=$a; echo $b; c=2 d=$c printenv d
### prefix assignments are temporary
x=1; x=2 true; x=3 printenv x; echo $x; y=1 cat </dev/null; echo "[$y]"
### prefix assignment comes after expansion
x=1; x=2 echo $x
### prefix assignment before a special built-in lasts
x=1 :; echo $x
### status of an assignment
x=$(exit 3); echo $?; false; x=1; echo $?; x=$(exit 4) y=$(exit 5); echo $?; $(exit 6); echo $?
### shift
set -- a b c d; shift; echo $*; shift 2; echo $*; shift 0; shift 2; echo no
### export
a=1; export b=2 c; c=3; sh -c 'echo "[$a] $b $c"'; v='x  y'; export d=$v; printenv d
### export listing
export zz='a b' zy; export -p | grep ' z[yz]'
### readonly
readonly r=1; (r=2; echo no); echo $?; (unset r; echo no); echo $r; readonly -p | grep ' r='
### unset
x=1; f() { echo f; }; unset x f; f; unset -f f; f; echo $? "${x-gone}"
### nounset
set -u; echo "$@" "$*" ${u-ok}; echo $u; echo no
### allexport
set -a; x=1; set +a; y=2; sh -c 'echo "$x[$y]"'
### option letters
set -ef; case $- in *e*) echo e; esac; set +e; case $- in *e*) echo e;; *f*) echo f; esac
### process id
[ $$ = $(echo $$) ] && [ $$ = "$(sh -c 'echo $PPID')" ] && echo same
### bad substitution fails only when reached
false && echo ${a b}; echo ok; echo ${a b}; echo no
### name and arguments of sh -c
sh -c 'echo $0 $# $2' name a b
### set lists variables
zz="a b"; set | grep ^zz=
