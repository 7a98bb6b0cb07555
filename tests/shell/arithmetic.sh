### precedence
echo $((1 + 2 * 3)) $(((1 + 2) * 3)) $((10 - 3 - 2)) $((1 << 2 + 1)) $((1 | 2 & 3 ^ 4))
### division
echo $((7 / 2)) $((-7 / 2)) $((7 % 3)) $((-7 % 3))
### comparisons and logic
echo $((1 < 2)) $((2 <= 1)) $((1 == 1)) $((1 != 1)) $((2 && 3)) $((0 || 0)) $((!5)) $((~5)) $((- -1))
### bases
echo $((010)) $((0x1F)) $((0))
### variables
x=5 n=-3 e=; echo $((x + 1)) $(($x * ${x})) $((u + e)) $((n * n)) $((1 - $n))
### assignment operators
x=7; : $((x += 3)) $((x *= 2)) $((x -= 5)) $((x /= 2)) $((x %= 4)) $((x <<= 3)) $((x |= 1)) $((y = z = x)); echo $x $y $z
### skipped operands have no effect
x=0; : $((0 && (x = 1))) $((1 || (x = 2))) $((1 ? 3 : (x = 4))); echo $x
### conditional
echo $((1 ? 2 : 3)) $((0 ? 2 : 0 ? 3 : 4))
### 64 bits
echo $((9223372036854775807 + 1)) $((1 << 40))
### division by zero
echo $((1 / 0)); echo no
### syntax error
echo $((1 +)); echo no
### substitutions inside
echo $(($(echo 2) * $((1 + 2)) + `echo 1`))
### over several lines
echo $((1 +
  2))
