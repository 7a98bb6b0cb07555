### cat
echo a >f; echo b | cat f - missing f; echo $?; cat .; echo $?; cat f >>f; echo $?
### cat options
printf 'a\t\001\351\n\n\nb' >f; cat -n f; cat -bs f; cat -A f
### head
seq 12 >f; head f | wc -l; head -2 f; head -n -10 f; head -c 3 f; head -c -24 f; head -n 0 f; head -n1 f f; head -qn1 f f
### tail
seq 12 >f; tail f | head -1; tail -2 f; tail -n +11 f; tail -c 3 f; tail -n 0 f; tail -n1 f f; printf 'a\nb' | tail -n1
### tail of much input
seq 300000 >f; tail -n 50000 f | head -1; cat f | tail -n 50000 | head -1; tail -c 8 f
### tail follows
echo a >f; tail -f f >out & until [ -s out ]; do sleep 0.01; done; echo b >>f; until grep -q b out; do sleep 0.01; done; kill $!; cat out
### wc
printf 'one two\n thrée\n' >f; wc f; wc -l f; wc -w <f; wc -cm f; cat f | wc; wc -L f; wc -l f f
### sort
printf 'b\nA\na\n10\n9\nb\n' >f; sort f; sort -r f; sort -u f; sort -n f; sort -fu f
### sort by keys
printf 'x:3:b\ny:10:a\nz:3:a\n' >f; sort -t: -k2n f; sort -t: -k2,2nr -k3 f; sort -t: -s -k3,3 f; sort -t : -k 2.2 f
### sort by blank-separated keys
printf 'a  2\nb 1\nc   3\n' >f; sort -k2 f; sort -k2b f; sort -rnk2 f
### sort numbers, sizes and versions
printf '1.5\n-2\n1e1\n' | sort -g; printf '1G\n2K\n30\n5M\n' | sort -h; printf 'v1.10.0\nv1.9.1\nv1.9\nv2\n' | sort -V
### sort checks and writes
printf 'b\na' >f; sort -c f; echo $?; sort -o f f; sort -c f; echo $?; cat f; sort missing; echo $?
### uniq
printf 'a\na\nA\nb\nc\nc' >f; uniq f; uniq -c f; uniq -d f; uniq -u f; uniq -ic f; uniq -D f; uniq f g; cat g
### uniq skips
printf '1 a\n2 a\n3 b\n' | uniq -f1; printf 'xa\nya\n' | uniq -s1; printf 'ax\nay\n' | uniq -w1
### cut
printf 'a:b:c:d\nplain\n' >f; cut -d: -f2 f; cut -d: -f3,1 -s f; cut -d: -f2- f; cut -c-2,4 f; cut -d: --complement -f2 --output-delimiter=+ f; cut f; echo $?
### tr
echo 'Hello,  World' >f; tr a-z A-Z <f; tr -d 'l,' <f; tr -s ' l' <f; tr -cd '[:alpha:]\n' <f; tr '[:upper:]' '[:lower:]' <f; tr -cs A-Za-z '\n' <f; tr a-z '[x*]' <f; tr '\n' '\0' <f | od -An -c
### tee
echo a | tee f g; echo b | tee -a f no/x; echo $?; cat f g
### tac and rev
printf '1\n2\n3' | tac; printf 'abc\ndé\n' | rev
### paste
seq 3 >a; seq 2 >b; paste a b; paste -sd, a b; seq 5 | paste -d ':;' - - -; paste -d '\n' a b
### comm
printf 'a\nb\nc\n' >x; printf 'b\nd\n' >y; comm x y; comm -12 x y; comm -23 x y; comm -3 x y
### nl
printf 'a\n\nb\n' >f; nl f; nl -ba -w2 -s': ' f; nl -nrz -v5 -i2 f
### seq
seq 3; seq 2 4; seq 10 -4 1; seq -s, 3; seq -w 8 10; seq 0 0.1 0.3; seq 3 1; seq -2 0; seq -f 'n%02g' 2
### od
printf 'abc\n\0\377 hello world, again' >f; od f; od -c f; od -An -tx1 f; od -Ad -tu1 -N4 -j1 f; od -x f; od -tx1 -c f; od -Ax -tx1z f; head -c 64 /dev/zero | od
### cmp
echo abc >a; printf 'abd\n' >b; printf ab >c; cmp a a; echo $?; cmp a b; echo $?; cmp -s a c; echo $?; cmp -l a b; cmp a no; echo $?
### base64
echo hello | base64; seq 40 | base64; seq 40 | base64 -w0; echo aGk= | base64 -d; seq 99999 | base64 | base64 -d | tail -1; echo '!!' | base64 -d; echo $?
### checksums
echo a >f; md5sum f; sha1sum <f; sha256sum f; sha512sum f; sha256sum f >s; sha256sum -c s; echo b >f; sha256sum -c s; echo $?
### expr
expr 1 + 2 \* 3; expr 7 % 4; expr a = b; echo $?; expr 10 \> 9; expr abc : 'a\(.\)'; expr abc : '.*'; expr length abc; expr substr hello 2 3; expr '' \| x; expr 1 + a; echo $?
### date formats
date -u -d @1700000000; date -u -d @1700000000 '+%Y-%m-%d %H:%M:%S %j %a %b %y %s %Z %z %-d %e %N %3N %%'; date -u -d @0 -Iseconds; date -u -R -d @0
### date arithmetic
date -d '2024-02-28 +2 days' +%F; date -d '2024-03-01 12:30 1 month ago' '+%F %T'; date -d 2024-01-01T00:00:00+02:00 +%s; date -d nonsense; echo $?
### date in a time zone
TZ=EST5EDT,M3.2.0,M11.1.0 date -d @1720000000 '+%H %Z %:z'
### diff
printf 'a\nb\nc\nd\n' >x; printf 'a\nB\nc\ne\nf\nd' >y; diff x y; echo $?; diff x x; echo $?; diff x no; echo $?; diff -q x y
### diff of additions and deletions
seq 5 >x; seq 2 7 >y; diff x y; diff y x; diff /dev/null x
### unified diff
seq 20 >x; sed '2d; 12s/.*/new/; 20a end' x >y; diff -u --label x --label y x y; diff -U0 x y | tail -n +3
### diff ignores
printf 'a  b\nC\n' >x; printf 'a b \nc\n' >y; diff -b x y; diff -iw x y; echo $?
### diff of directories
mkdir -p a/s b/s; echo 1 >a/f; echo 2 >b/f; touch a/only; echo 3 >b/s/n; diff a b; diff -r a b; diff -rq a b; diff -rN -x f a b
### head leaves the rest of a file
printf 'name\nb\na\n' >f; { head -n 1; sort; } <f
### dd
seq 9 >f; dd if=f bs=2 skip=1 count=2; dd if=/dev/zero of=z bs=1K count=3 status=none; wc -c <z; dd nonsense; echo $?
