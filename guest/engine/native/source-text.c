// Reads expressions back from source text, to name them in messages and stack traces as V8 does. The
// text is known to be valid, and a wrong guess only costs a worse message.

#define MAX_MESSAGE_PART 200

static bool is_name_byte(uint8_t c)
{
    return c >= 0x80 || c == '#' || lre_js_is_ident_next(c);
}

static const char *skip_name(const char *p)
{
    while (is_name_byte(*p))
        p++;
    return p;
}

static const char *skip_blanks(const char *p)
{
    for (;;) {
        p += strspn(p, " \t\r\n");
        if (p[0] == '/' && p[1] == '/')
            p += strcspn(p, "\n");
        else if (p[0] == '/' && p[1] == '*' && strstr(p + 2, "*/"))
            p = strstr(p + 2, "*/") + 2;
        else
            return p;
    }
}

static bool is_quote(char c)
{
    return c == '"' || c == '\'' || c == '`';
}

// Skips a string, or brackets and all that is in them.
static const char *skip_group(const char *p)
{
    int depth = 0;
    do {
        char c = *(p = skip_blanks(p));
        if (!c)
            break;
        p++;
        if (is_quote(c)) {
            for (; *p && *p != c; p++)
                p += *p == '\\' && p[1];
            p += *p != '\0';
        }
        depth += (c == '(' || c == '[' || c == '{') - (c == ')' || c == ']' || c == '}');
    } while (depth > 0);
    return p;
}

static void put_text(DynBuf *out, const char *from, const char *to)
{
    dbuf_put(out, from, min_int(to - from, MAX_MESSAGE_PART));
}

static const char *put_member_chain(DynBuf *out, const char *p, const char *end, bool includes_calls);

static const char *put_first_operand(DynBuf *out, const char *p)
{
    const char *next = skip_name(p);
    if (next > p && !(next - p == 3 && !memcmp(p, "new", 3)) && !(next - p == 8 && !memcmp(p, "function", 8))) {
        put_text(out, p, next);
        return next;
    }
    if (next > p)
        next = *(next = p + strcspn(p, "(")) && *p == 'f' ? skip_group(skip_group(next)) : skip_group(next);
    else
        next = skip_group(p);
    if (is_quote(*p) && next - p >= 2) {
        dbuf_putc(out, '"');
        put_text(out, p + 1, next - 1);
        dbuf_putc(out, '"');
    } else if (!strncmp(p, "(0,", 3)) {
        // How compilers call an imported function.
        dbuf_putstr(out, "(0 , ");
        const char *inner = skip_blanks(p + 3);
        if (*inner != '(')
            put_member_chain(out, inner, next, true);
        dbuf_putc(out, ')');
    } else if (*p == '[' || !strncmp(p, "{}", 2)) {
        put_text(out, p, next);
    } else {
        dbuf_putstr(out, "(intermediate value)");
    }
    return next;
}

// Writes `a.b[c](...).d`, up to `end` at most. Returns where it stopped.
static const char *put_member_chain(DynBuf *out, const char *p, const char *end, bool includes_calls)
{
    for (p = put_first_operand(out, p); (p = skip_blanks(p)) < end;) {
        if (p[0] == '?' && p[1] == '.') {
            if (p[2] == '(' && p + 2 >= end)
                break;
            dbuf_putstr(out, p[2] == '[' || p[2] == '(' ? "?." : "?");
            p += p[2] == '[' || p[2] == '(' ? 2 : 1;
        } else if (*p == '.') {
            const char *name = skip_blanks(p + 1);
            dbuf_putc(out, '.');
            put_text(out, name, p = skip_name(name));
        } else if (*p == '[') {
            const char *key = skip_blanks(p + 1);
            p = skip_group(p);
            if (is_quote(*key) && skip_group(key) == p - 1) {
                dbuf_putc(out, '.');
                put_text(out, key + 1, p - 2);
            } else {
                dbuf_putc(out, '[');
                put_text(out, key, p);
            }
        } else if (*p == '(' && includes_calls) {
            dbuf_putstr(out, "(...)");
            p = skip_group(p);
        } else {
            break;
        }
    }
    return p;
}

// For `a.prototype.b = function () {}`, which has no name, "a.b". Else null.
static JSValue infer_function_name(JSContext *ctx, const JSScript *script, uint32_t function_start)
{
    const char *text = script->text, *end = text + function_start, *start;
    for (int equals = 0; equals < 2; equals++) {
        while (end > text && strchr(" \t\r\n", end[-1]))
            end--;
        if (equals == 0 && (end == text || *--end != '='))
            return JS_NULL;
    }
    for (start = end; start > text && (is_name_byte(start[-1]) || start[-1] == '.');)
        start--;
    DynBuf name;
    js_dbuf_init(ctx, &name);
    for (const char *next; start < end; start = next + 1) {
        next = skip_name(start);
        if (next == start || (next - start == 9 && !memcmp(start, "prototype", 9)) || (next - start == 4 && !memcmp(start, "this", 4)))
            continue;
        if (name.size)
            dbuf_putc(&name, '.');
        put_text(&name, start, next);
    }
    JSValue result = name.size ? JS_NewStringLen(ctx, (char *)name.buf, name.size) : JS_NULL;
    dbuf_free(&name);
    return result;
}
