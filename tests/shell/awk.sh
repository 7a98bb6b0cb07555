### fields
printf ' a  b c\nd e\n' | awk '{ print $2, $NF, NF, NR, $9 "." }'
### separators
echo a:b::d | awk -F: '{ print $4, NF }'; echo 'a, b;c' | awk -F'[,;] *' '{ print $2 $3 }'; printf 'a b\tc\n' | awk -F'\t' '{ print $2 }'; echo 'a|b.c' | awk -F'|' '{ print $2 }'
### changing fields
echo a b c | awk -v OFS=- '{ $2 = "x"; print; $5 = "e"; print; NF = 2; print; $0 = "p q r"; print NF, $3 }'
### patterns
seq 9 | awk '$1 % 4 == 0; /^2/, /3/ { print "r" $0 } !/[1-8]/ { print "last" } NR == 1 || $0 ~ "7"'
### begin and end
seq 4 | awk 'BEGIN { print "go" } { s += $1 } END { print s, s / NR, $0 }'
### numbers and strings
echo '10 9 abc 1e2' | awk '{ print ($1 > $2), ($1 "" > $2 ""), $3 + 0, $4 + 1, 1 / 3, 2 ^ 10, -2 ^ 2, 7 % 4, 1e6, 1 " " -1, u + 0, u "" }'
### printf
awk 'BEGIN { printf "%-4s|%5.2f|%03d|%x|%c%c|%.2s|%%\n", "a", 3.14159, 7, 255, 65, "bc", "xyz"; printf("%d %s\n", "12a", 1.5) }'
### string functions
awk 'BEGIN { s = "hello world"; print length(s), substr(s, 7), substr(s, 2, 3), index(s, "o"), toupper(s), match(s, /o w/), RSTART, RLENGTH, int(-2.7) }'
### sub and gsub
echo 'a.b.c' | awk '{ t = $0; sub(/\./, "[&]", t); n = gsub(/\./, " \\& "); print t, n, $0, NF }'
### arrays
printf 'a\nb\na\n' | awk '{ c[$1]++ } END { for (k in c) print k, c[k]; delete c["a"]; print ("a" in c), length(c) }' | sort
### split and compound keys
awk 'BEGIN { n = split("x-y-z", p, "-"); print n, p[3]; m[1, 2] = 3; if ((1, 2) in m) print m[1, 2] }'
### unique lines
printf 'b\na\nb\n' | awk '!seen[$0]++'
### control flow
awk 'BEGIN {
  for (i = 0; i < 5; i++) { if (i == 1) continue; else if (i == 3) break
    print i }
  do { j++ } while (j < 3); while (j--) s = s j
  print s, (j < 0 ? "neg" : "pos")
}'
### functions
awk 'function f(n) { return n < 2 ? 1 : n * f(n - 1) } function fill(a,  i) { for (i = 1; i < 3; i++) a[i] = i } BEGIN { print f(10); fill(z); print z[2], i "." }'
### next and exit
seq 5 | awk '$1 == 2 { next } $1 == 4 { exit 3 } 1; END { print "end" }'; echo $?
### several files
seq 2 >a; seq 2 3 >b; awk 'NR == FNR { k[$1]; next } $1 in k { print FILENAME, FNR, v }' a v=set b
### getline
seq 3 >f; awk 'BEGIN { while ((getline l <"f") > 0) n += l; "echo hi" | getline w; print n, w, (getline x <"no") } { getline; print }' f
### output to files and commands
printf 'b\na\n' | awk '{ print >"o"; print | "sort" } END { close("sort"); system("cat o"); print system("exit 2") }'
### record separators
printf 'a b\nc\n\n\nd\n' | awk -v RS= '{ print NR, NF }'; printf 'x,y' | awk 'BEGIN { RS = ","; ORS = "|" } 1'
### environment and program files
echo 'BEGIN { print ENVIRON["X"], ARGC, ARGV[1] } # note' >p; X=1 awk -f p arg
### errors
awk 'BEGIN { print 1 +* 2 }'; echo $?; awk 1 missing; echo $?
