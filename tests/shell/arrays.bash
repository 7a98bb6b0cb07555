### indexing
a=(x 'y z' w); echo $a ${a[1]} ${a[-1]} ${#a[@]} ${#a[1]} "[${a[9]}]"; i=1; echo ${a[i+1]} ${a[$i]}
### expanding all
a=(x 'y z'); printf '[%s]' "${a[@]}" "${a[*]}" ${a[@]} "p${a[@]}s"; IFS=,; echo "${a[*]}"
### empty arrays
set -u; a=(); f() { echo $#; }; f "${a[@]}"; f ${a[@]+"${a[@]}"}; f "${a[@]:-}"; echo ${#a[@]}
### appending and sparse arrays
a=(1); a+=(2 3); a[10]=x; a+=(y); a[0]+=z; unset 'a[1]'; echo ${!a[@]} / ${a[@]}; s=a; s+=b; echo $s
### literals
touch f1 f2; x='p q'; a=(
  f* $x "$x" # note
  [7]=s t {1,2}
); declare -p a
### slices
a=(0 1 2 3 4); echo ${a[@]:1:2} / ${a[@]:3} / ${a[@]: -2}; set -- a b c d; echo ${@:2} / ${@:2:2} / ${@: -1} ${!#}
### operations on each element
a=(a.js b.js); echo ${a[@]%.js} ${a[@]/#/-} ${a[@]^}; set -- xa xb; echo "${@#x}"
### associative arrays
declare -A m=([one]=1 ['t o']=2); k=three; m[$k]=3; m[one]+=x; unset 'm[t o]'; for k in "${!m[@]}"; do echo $k=${m[$k]}; done | sort; echo ${#m[@]} ${m[no]-none}; [[ -v m[one] ]] && echo set
### counting in a map
declare -A n; for w in a b a; do ((n[$w]++)); done; echo ${n[a]} ${n[b]}
### local arrays
a=(out); f() { local a=("${a[@]}" in) b; local -A m; m[k]=v; echo ${a[@]} ${m[k]}; }; f; echo ${a[@]} "[${m[k]}]"
### read into an array
IFS=, read -ra p <<<'a,b c,,d'; printf '[%s]' "${p[@]}"
### mapfile
mapfile -t l < <(seq 3); echo ${#l[@]} ${l[2]}; readarray -d , <<<a,b; printf '[%s]' "${MAPFILE[@]}"
### arrays reach background jobs
a=(1 '2 "3'); declare -A m=(['k k']='$v'); echo "${a[1]}" "${m[k k]}" & wait
### keys that look like syntax
declare -A m; for k in 'a]b' @ '$x' 'x y'; do m[$k]=v$k; echo "${m[$k]}"; done
### expressions as subscripts
a=(1 2 3); i=0; a[i+1]=9; ((a[2] += 1)); echo ${a[@]} ${a[${#a[@]}-1]}
