### wildcards
touch a.js b.js ab.ts .h.js; echo *.js ?.* [a]*.ts [!a]* .h*
### no match
echo *.none a?[b] [ ] [a
### quoting stops them
touch a 'a*'; echo "*" \* 'a'* a"*" a\**
### from variables
touch a b; p='*'; echo $p "$p"; q='\*'; echo $q
### directories
mkdir -p a/x b/y .c; touch f a/1 b/2; echo */ */* ./*/x */../f a//*
### absolute
mkdir d; touch d/a; for f in "$PWD"/d/*; do echo "${f#"$PWD"}"; done
### sorted by bytes
touch b A a B _ 10 9 é; echo *
### names with blanks stay whole
touch 'a b' 'c
d'; printf '[%s]' *
### symlinks
mkdir d; touch d/f; ln -s d l; ln -s none broken; echo * */f */
### noglob
touch a; set -f; echo *; set +f; echo *
### braces are plain text
echo {a,b} {1..3}
