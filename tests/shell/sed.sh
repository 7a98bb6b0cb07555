### substitution flags
for s in s/a/x/ s/a/x/g s/a/x/2 s/a/x/2g s/A/x/I 's/a/x/p'; do echo banana | sed "$s"; done
### groups and ampersands
echo 'john smith' | sed 's/\(.*\) \(.*\)/\2, \1 [&] \&/'; echo ab | sed -E 's/(a)|(c)/<\1\2>/'
### other delimiters
echo /a/b | sed 's|/a|/x|; s,/b,\,,; s/\//_/'; echo a/b | sed 's/[/]/-/'; echo a | sed -n '\%a%p'
### empty matches
echo abc | sed 's/x*/-/g'; echo baaac | sed 's/a*/x/g'; echo é | sed 's/$/!/; s/^/>/'
### escapes
echo 'a b' | sed 's/ /\n/'; printf 'a\tb\r\n' | sed 's/\t/\\/; s/\r$//'; printf 'a\tb\n' | sed 's/[\t]/\x41/'
### changing case
echo 'hello big world' | sed -E 's/(\w+) (\w+)/\U\1\E \u\2/'; echo ABC | sed 's/.*/\L\u&/'
### addresses
for s in 2p '$p' 2,4p '2,+1p' '0~3p' /3/,/5/p '4,2p' '2!p' '/5/,$p' '0,/1/p' '1,/1/p'; do seq 6 | sed -n "$s" | paste -s; done
### delete and quit
seq 5 | sed '2d; 4q'; seq 5 | sed 2Q; seq 3 | sed 2q5; echo $?
### blocks
seq 6 | sed -n '2,5{/3/!{s/$/x/;p}}'
### append, insert and change
seq 4 | sed -e '1i top' -e '2a\  two' -e '3,4c\
gone\
both'
### hold space
seq 3 | sed -n '1!G;h;$p'; seq 3 | sed -n 'H;${x;s/\n/,/g;p}'
### joining lines
seq 5 | sed 'N;s/\n/-/'; seq 3 | sed ':a;N;$!ba;s/\n/ /g'; seq 4 | sed -n 'n;p'
### sliding window
printf 'a\na\nb\n' | sed '$!N;/^\(.*\)\n\1$/!P;D'
### branches
echo 1234567 | sed -E ':a;s/([0-9])([0-9]{3})($|,)/\1,\2\3/;ta'; echo a | sed 's/x/y/;Tz;s/a/b/;:z'
### other commands
echo abc | sed 'y/abc/xyz/;='; printf 'a\t\001\n' | sed -n l; echo x >r; seq 2 | sed -e '1r r' -e '2w o'; cat o
### the last expression again
echo abab | sed '/b/s//X/g'
### in place
echo a >f; echo a >g; chmod 755 f; sed -i s/a/b/ f g; sed -i.bak '$s/b/c/' f; cat f g f.bak; stat -c %a f; ls
### several files
seq 2 >a; seq 2 >b; sed -n '$=' a b; sed -sn '$=' a b; sed p missing a; echo $?
### missing final newline
printf 'a\nb' | sed p; echo; printf a | sed '$a b'; printf a | sed -e '$a\'
### script files and NUL
printf '# note\ns/a/b/\n' >s; echo a | sed -f s; printf 'a\nb\n' | sed -z 's/\n/,/g'
### bad scripts
for s in s/a/b k 's/a/\1/' '{p' 's/a/b/z'; do echo a | sed "$s"; echo $?; done
