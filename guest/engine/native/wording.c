// V8's words for QuickJS's messages. A format here may use the arguments of the one it replaces, in order.

static const char *const v8_wording[][2] = {
    { "cannot read property '%s' of null", "Cannot read properties of null (reading '%s')" },
    { "cannot read property '%s' of undefined", "Cannot read properties of undefined (reading '%s')" },
    { "cannot set property '%s' of null", "Cannot set properties of null (setting '%s')" },
    { "cannot set property '%s' of undefined", "Cannot set properties of undefined (setting '%s')" },
    { "%s is not initialized", "Cannot access '%s' before initialization" },
    { "'%s' is read-only", "Assignment to constant variable." },
    { "'this' can be initialized only once", "Super constructor may only be called once" },
    { "derived class constructor must return an object or undefined", "Derived constructors may only return object or undefined" },
    { "private class field '%s' does not exist", "Cannot read private member %s from an object whose class did not declare it" },
    { "private class field '%s' already exists", "Cannot initialize %s twice on the same object" },
    { "invalid brand on object", "Receiver must be an instance of class" },
    { "invalid array length", "Invalid array length" },
    { "invalid string length", "Invalid string length" },
    { "string too long", "Invalid string length" },
    { "invalid array buffer length", "Array buffer allocation failed" },
    { "invalid 'instanceof' right operand", "Right-hand side of 'instanceof' is not callable" },
    { "circular prototype chain", "Cyclic __proto__ value" },
    { "cannot invoke a running generator", "Generator is already running" },
    { "promise self resolution", "Chaining cycle detected for promise #<Promise>" },
    { "empty array", "Reduce of empty array with no initial value" },
    { "cannot convert to object", "Cannot convert undefined or null to object" },
    { "toPrimitive", "Cannot convert object to primitive value" },
    { "cannot convert symbol to string", "Cannot convert a Symbol value to a string" },
    { "cannot convert symbol to number", "Cannot convert a Symbol value to a number" },
    { "cannot convert BigInt to number", "Cannot convert a BigInt value to a number" },
    { "BigInt is too large to allocate", "Maximum BigInt size exceeded" },
    { "BigInt is too large", "Maximum BigInt size exceeded" },
    { "bigint argument with unary +", "Cannot convert a BigInt value to a number" },
    { "BigInt are forbidden in JSON.stringify", "Do not know how to serialize a BigInt" },
    { "BigInt operands are forbidden for >>>", "BigInts have no unsigned right shift, use >> instead" },
    { "BigInt division by zero", "Division by zero" },
    { "BigInt is too large to allocate", "Maximum BigInt size exceeded" },
    { "BigInt negative exponent", "Exponent must be non-negative" },
    { "Date value is NaN", "Invalid time value" },
    { "not a Date object", "this is not a Date object." },
    { "radix must be between 2 and 36", "toString() radix must be between 2 and 36" },
    { "malformed UTF-8", "URI malformed" },
    { "expecting hex digit", "URI malformed" },
    { "expecting %%", "URI malformed" },
    { "invalid character", "URI malformed" },
    { "expecting surrogate pair", "URI malformed" },
    { "bad normalization form", "The normalization form should be one of NFC, NFD, NFKC, NFKD." },
    { "revoked proxy", "Cannot perform operation on a proxy that has been revoked" },
    { "ArrayBuffer is detached", "Cannot perform operation on a detached ArrayBuffer" },
    { "out of bound", "Offset is outside the bounds of the DataView" },
    { "cannot have setter/getter and value or writable",
      "Invalid property descriptor. Cannot both specify accessors and a value or writable attribute" },
    { "not a object", "CreateListFromArrayLike called on non-object" },
    { "invalid use of 'super'", "'super' keyword unexpected here" },
    { "'super' is only valid in a method", "'super' keyword unexpected here" },
    { "super() is only valid in a derived class constructor", "'super' keyword unexpected here" },
    { "return not in a function", "Illegal return statement" },
    { "invalid assignment left-hand side", "Invalid left-hand side in assignment" },
    { "invalid destructuring target", "Invalid destructuring assignment target" },
    { "invalid increment/decrement operand", "Invalid left-hand side expression in postfix operation" },
    { "invalid for in/of left hand-side", "Invalid left-hand side in for-loop" },
    { "invalid lvalue in strict mode", "Unexpected eval or arguments in strict mode" },
    { "missing initializer for variable", "Missing initializer in const declaration" },
    { "import.meta only valid in module code", "Cannot use 'import.meta' outside a module" },
    { "new.target only allowed within functions", "new.target expression is not allowed here" },
    { "cannot delete a direct reference in strict mode", "Delete of an unqualified identifier in strict mode." },
    { "Octal literals are not allowed in strict mode", "Octal literals are not allowed in strict mode." },
    { "invalid keyword: with", "Strict mode code may not include a with statement" },
    { "break must be inside loop or switch", "Illegal break statement" },
    { "continue must be inside loop", "Illegal continue statement: no surrounding iteration statement" },
    { "undefined private field '%s'", "Private field '%s' must be declared in an enclosing class" },
    { "redeclaration of '%s'", "Identifier '%s' has already been declared" },
    { "'%s' is a reserved identifier", "Unexpected reserved word" },
    { "expecting catch or finally", "Missing catch or finally after try" },
    { "line terminator not allowed after throw", "Illegal newline after throw" },
    { "unexpected end of string", "Invalid or unexpected token" },
    { "unexpected end of comment", "Invalid or unexpected token" },
    { "unexpected character", "Invalid or unexpected token" },
    { "invalid number literal", "Invalid or unexpected token" },
    { "invalid first character of private name", "Invalid or unexpected token" },
    { "unexpected line terminator in regexp", "Invalid regular expression: missing /" },
    { "unexpected end of regexp", "Invalid regular expression: missing /" },
    { "expected '}' after template expression", "Missing } in template expression" },
    { "exported variable '%s' does not exist", "Export '%s' is not defined in module" },
};

static const char *js_v8_wording(const char *format)
{
    for (int i = 0; i < countof(v8_wording); i++) {
        if (v8_wording[i][0][0] == format[0] && !strcmp(v8_wording[i][0], format))
            return v8_wording[i][1];
    }
    return format;
}

// V8 does not say what it expected, only what it found.
static bool js_is_unexpected_token_message(const char *format)
{
    static const char *const formats[] = {
        "expecting '%c'", "unexpected token in expression: '%.*s'", "expecting field name", "invalid property name",
        "variable name expected", "missing formal parameter", "function name expected", "identifier expected",
        "from clause expected", "string expected", "invalid export syntax", "unsupported keyword: %s",
    };
    for (int i = 0; i < countof(formats); i++) {
        if (!strcmp(formats[i], format))
            return true;
    }
    return false;
}

static const char *js_v8_regexp_wording(const char *problem)
{
    static const char *const wording[][2] = {
        { "expecting ')'", "Unterminated group" },
        { "extraneous characters at the end", "Unmatched ')'" },
        { "nothing to repeat", "Nothing to repeat" },
        { "unexpected end", "Unterminated character class" },
        { "invalid class range", "Range out of order in character class" },
        { "invalid repetition count", "numbers out of order in {} quantifier" },
        { "invalid group", "Invalid group" },
        { "invalid group name", "Invalid capture group name" },
        { "duplicate group name", "Duplicate capture group name" },
        { "group name not defined", "Invalid named capture referenced" },
        { "invalid escape sequence in regular expression", "Invalid escape" },
        { "unknown unicode property name", "Invalid property name" },
        { "syntax error", "Lone quantifier brackets" },
        { "too many captures", "Too many captures" },
        { "stack overflow", "Stack overflow" },
    };
    for (int i = 0; i < countof(wording); i++) {
        if (!strcmp(wording[i][0], problem))
            return wording[i][1];
    }
    return problem;
}
