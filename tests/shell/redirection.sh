### write, append and read
echo a >f; echo b >>f; cat <f; >f; wc -c <f
### anywhere in the command
>f echo a 2>/dev/null b; echo 2 >>f; echo 3>>f c; cat f
### order matters
f() { echo out; echo err >&2; }; f 2>&1 >/dev/null; f >g 2>&1; cat g
### swapping output and errors
{ echo out; echo err >&2; } 3>&1 1>&2 2>&3 | tr a-z A-Z
### compound commands
for i in 1 2; do echo $i; done >f; while read l; do echo "<$l>"; done <f; if true; then cat; fi <f
### exec keeps descriptors
exec 3>f 4>&1; echo a >&3; sh -c 'echo b >&3'; exec 3>&- >g; echo c; exec >&4; cat f g; echo d >&3
### exec inside a redirected group
{ exec 5>f; } >/dev/null; echo a >&5; cat f
### shared position
printf '1\n2\n3\n' >f; exec 3<f; read a <&3; read b <&3; cat <&3; echo $a $b
### read and write
echo abcdef >f; echo X 1<>f; cat f
### missing input
cat <missing; echo $?; { echo no; } <missing; echo $?
### unwritable output
echo a >no/such; echo $?; mkdir d; echo a >d; echo $?
### failed redirection of a special built-in
: <missing; echo no
### noclobber
set -C; echo a >f; echo b >f; echo $?; echo c >/dev/null; echo d >|f; cat f
### closed output
echo a >&-; echo $?
### target is not split
f='a b'; echo x >$f; ls
### standard names
echo a >/dev/stdout | cat; echo b | cat /dev/stdin; (echo c >/dev/stderr) 2>&1 | cat; echo d | cat /dev/fd/0
### here-document
x=1; cat <<E
$x "$x" '$x' \$x \" \\ $(echo s) $((x + 1)) a\
b
E
### quoted here-document
cat <<'E'; cat <<\F; cat <<"G H"
$x \$ `a` \
E
$y
F
$z
G H
### here-document without tabs
cat <<-E
	a
		b	c
	E
### here-document in a pipeline and a function
f() { cat <<E | tr a-z A-Z; }
hello $1
E
f a; f b
### here-document in a substitution
x=$(cat <<E
a )
E
); echo "$x"
### here-document on another descriptor
while read l <&3; do echo "$l"; done 3<<E
1
2
E
### empty and unterminated here-documents
cat <<E
E
cat <<E
last
### here-document larger than a pipe
x=$(seq 200000); wc -l <<E
$x
E
sh -c 'wc -l' <<E
$x
E
