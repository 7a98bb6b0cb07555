### single and double quotes
x=1; printf '[%s]' '$x' "$x" '"' "'" 'a'"b"c '' ""
### backslashes outside quotes
printf '[%s]' \$x a\ b \\ \' \" \# a#b \n
### backslashes in double quotes
printf '[%s]' "\$ \` \" \\ \n \a \'"
### continued lines
echo a\
b "c\
d" 'e\
f' \
  g
if \
true; then\
 echo yes; fi
### comments
echo a # b
echo a#b '#' $# ;# c
# d \
echo e
### a lone dollar
echo $ "$" a$ $. "$ x" $%
### keywords as arguments
echo if then fi { } do done; for do in in for; do echo $do; done
### a quoted keyword is a command
"if" true; echo $?
### nested substitutions with quotes
echo "$(echo "a  $(echo "b  c")")" $(echo ")" '(' \))
### backquotes
x=v; echo `echo a` "`echo "b  c"`" `echo \`echo d\`` `echo \$x` `echo '\\'`
### case inside a substitution
echo $(case a in a) echo one;; esac) $(case b in (b) echo two; esac)
### comment inside a substitution
echo $(echo a # )
echo b)
### empty substitution
echo "[$()]" [``]
### substitution drops trailing newlines only
printf '[%s]' "$(printf '\n\na\n\nb\n\n')"
### substitution drops NUL
x=$(printf 'a\0b'); echo "$x"
### bytes that are not UTF-8
x=$(printf '\377\200a\364\217\277\277'); printf %s "$x$x" | od -An -tx1
### tilde
HOME=/h; echo ~ ~/a "~" \~ a~ ~"" ~nosuchuser x=~; p=~:~/b:c~; echo $p ${u:-~}
### unterminated quote
echo before
echo "abc
### unexpected token
echo before
echo a; fi
echo after
### unfinished if
if true; then echo a
### empty group
{ }
### stray parenthesis
echo (a)
### pipe without a command
echo a | | cat
### operators without blanks
echo a;echo b&&echo c||echo d|cat>f;(echo e)>>f;cat<f
### line breaks after operators
true &&

  echo a |
  # comment
  cat
