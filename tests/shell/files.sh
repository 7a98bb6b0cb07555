### ls
mkdir d e; touch b a .h d/x; ls; ls -a; ls -A d; ls -r; ls a d e; ls -d d; ls missing a; echo $?
### ls marks and recurses
mkdir -p d/s; touch d/f x; chmod +x x; ln -s d l; ls -F; ls -p; ls -R; ls l; ls -m
### ls sorts
touch -d 2020-01-01 old; echo 123 >big; touch -d 2021-01-01 big; echo >new; ls -t; ls -S; ls -tr
### ls long
umask 022; head -c 5000 /dev/zero >f; echo >g; touch -d '2020-03-04 05:06' f g; ls -og f g; ls -ogh f; ln -s f l; ls -l l | sed 's/ .* l / l /'
### mkdir
mkdir a; mkdir a; echo $?; mkdir x/y; echo $?; mkdir -pv x/y/z a; mkdir -m 700 p; stat -c %a p; touch f; mkdir -p f/g; echo $?
### rmdir
mkdir -p a/b/c d; touch d/f; rmdir d; echo $?; rmdir -p a/b/c; ls
### rm
mkdir -p d/e; touch f d/e/g; rm d; echo $?; rm no; echo $?; rm -f no; echo $?; rm -rv d f; rm -f; rm; echo $?
### rm leaves what symlinks point to
mkdir d t; touch t/keep; ln -s ../t d/l; ln -s t m; rm -rf d m; ls t; rm -rf .; echo $?; ls
### rm asks
touch a b; printf 'n\ny\n' | rm -i a b; ls
### cp files
echo a >f; chmod 750 f; mkdir d; cp f g; cp -v f g d; cat d/g; stat -c %a g; cp f f; echo $?; cp no g; echo $?; cp d e; echo $?; cp f g h; echo $?
### cp keeps the mode of what it overwrites
echo a >f; echo b >g; chmod 600 g; cp f g; stat -c %a g; echo c >f; cp -n f g; cat g
### cp directories
mkdir -p s/t; echo a >s/t/f; touch s/.h; ln -s t/f s/l; cp -r s new; cp -r s new; mkdir c; cp -R s/. c; cp -rL s/ deref; find new c deref -printf '%p %y\n' | sort
### cp preserves
mkdir d; touch -d 2020-01-01 d/f d; cp -a d e; cp -p d/f g; stat -c %Y e e/f g
### cp into itself
mkdir d; cp -r d d/e; echo $?
### cp other forms
mkdir -p a/b o; echo x >a/b/f; cp --parents a/b/f o; cp -t o a/b/f; cp -rT a t; cp /dev/null a/b/f; find . -type f -printf '%p %s\n' | sort
### mv
echo a >f; mkdir d; mv f g; mv -v g d; mv d e; cat e/g; mv no x; echo $?; mv e e/s; echo $?; echo b >h; mv -n h e/g; mv -f h e/g; cat e/g; ls
### mv between file systems
t=$(mktemp -d); mkdir -p d/s; echo a >d/s/f; ln -s s/f d/l; mv d $t; ls; mv $t/d back; cat back/l; rmdir $t; echo $?
### ln
echo a >f; ln f h; ln -s f s; ln -s h s; echo $?; ln -sf h s; readlink s; stat -c %h f; mkdir d e; ln -s d l; ln -sfn e l; readlink l; ln -sr f d; readlink d/f; ln -f f f; cat f
### touch
touch -c no; touch -t 202001020304.05 a; touch -r a b; touch -d @5 c; touch -m -d @9 c; stat -c '%n %Y' *; stat -c %X c; touch x/y; echo $?
### chmod
umask 022; touch f; for m in 600 +x u-x,g+w a=r go= u+rw,o=u -w 0755 a-x,a+X; do chmod $m f; stat -c '%a %A' f; done; chmod z f; echo $?
### chmod recursively
mkdir -p d/e; touch d/e/f; chmod -R go=,u=rwX d; stat -c %a d d/e d/e/f
### stat
echo abc >f; ln -s f l; mkdir d; stat -c '%n %s %F %N' f l; stat -Lc %F l d; stat --printf '%5s|\n' f; stat no; echo $?
### basename and dirname
for p in /a/b.c a/b/ a / '' //a ./a; do basename "$p"; dirname "$p"; done; basename x/a.js .js; basename -s .js a.js b.js; basename .js .js
### realpath and readlink
mkdir -p a/b; ln -s a/b l; ln -s gone k; r() { "$@" | sed "s|$(pwd -P)||"; }; r realpath l/../b l/new k; r readlink -f l; r realpath -m x/y/../z; realpath --relative-to=l a; realpath -e no; echo $?; readlink a; echo $?
### mktemp
f=$(mktemp); d=$(mktemp -d); stat -c '%a %F' $f $d; rm -r $f $d; mktemp a.XXXX.js | sed 's/\.....\./-/'; mktemp -p . bXXX | cut -c-3; mktemp bad; echo $?
### du
mkdir d; head -c 10000 /dev/zero >d/f; du -b d/f; du -bc d/f; du -a d | cut -f2; du -sh --apparent-size d/f
### find by name and type
mkdir -p s/t; touch s/a.js s/t/B.JS x.md; ln -s x.md l; f() { find "$@" | sort | paste -s; }; f; f . -name '*.js'; f s -iname '*.js'; f . -type d; f . -type l; f . -path '*/t/*'; f s/ -regex '.*\.\(js\|md\)'; f no; find no; echo $?
### find operators
mkdir n; touch a b n/c; f() { find "$@" | sort | paste -s; }; f . -name a -o -name b; f . ! -name a -type f; f . \( -name a -o -name c \) -print; f . -name n -prune -o -type f -print
### find depth
mkdir -p a/b/c; find . -maxdepth 1; find . -mindepth 2; find a -depth; find . -name b -print -quit
### find by size, age and mode
mkdir e; touch -d '3 days ago 1 hour ago' old; head -c 3000 /dev/zero >big; chmod 700 big; f() { find "$@" | sort | paste -s; }; f . -empty; f . -type f -size +2k; f . -mtime +2; f . -mtime 3; f . -type f -mmin -5; f . -type f -newer old; f . -type f -perm -u+x
### find runs commands
mkdir d; echo x >d/a; touch d/b; find d -type f -exec grep -q x {} \; -print; find d -type f -exec echo {} + | wc -lw; find d -name a -execdir cat {} \;; find d -name a -print0 | xargs -0 cat
### find deletes
mkdir -p d/e; touch d/e/a.tmp d/b; find d -name '*.tmp' -delete; find d -type d -empty -delete; find d
### gzip
seq 1000 >f; gzip f; ls; zcat f.gz | tail -1; gunzip f.gz; gzip -9k f; ls; gzip -c f f | gzip -d | wc -l; gzip -t f.gz; echo $?; echo x | gunzip; echo $?
### damaged gzip
seq 1000 | gzip | head -c 100 >f.gz; gunzip f.gz; echo $?; ls
### tar
mkdir -p s/t; echo a >s/t/f; chmod 750 s/t/f; ln -s t/f s/l; touch -d @1000 s/t/f; tar czf a.tgz s; tar tzf a.tgz | sort; mkdir o; tar -xf a.tgz -C o; cat o/s/l; stat -c '%a %Y' o/s/t/f
### tar options
mkdir -p s/n o; echo a >s/a; echo b >s/b.log; touch s/n/c; tar -cf a.tar --exclude='*.log' --exclude=n -C s .; tar -tf a.tar; tar cf - s | tar xf - -C o --strip-components=1 s/a; ls o; tar -xOf a.tar ./a; tar tf a.tar no; echo $?
### tar with long names
d=$(seq -s/ 60); mkdir -p $d; echo a >$d/f; ln -s $d/f l; tar cf a.tar 1 l; rm -r 1 l; tar xf a.tar; cat l
### not an archive
seq 1000 >f; tar tf f; echo $?; tar xf missing; echo $?
