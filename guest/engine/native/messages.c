// Errors in V8's words, which test suites and libraries match on. Those here need more than a
// translation of QuickJS's format (see wording.c).

static JSValue throw_built_message(JSContext *ctx, JSErrorEnum type, DynBuf *message)
{
    dbuf_putc(message, '\0');
    JSValue error = JS_MakeError2(ctx, type, true, (char *)message->buf);
    dbuf_free(message);
    js_note_throw(ctx, error);
    return JS_Throw(ctx, error);
}

static void put_string_free(JSContext *ctx, DynBuf *out, JSValue string)
{
    const char *text = JS_ToCString(ctx, string);
    dbuf_putstr(out, text ?: "");
    JS_FreeCString(ctx, text);
    JS_FreeValue(ctx, string);
}

// Names a value without running any code.
static void put_value(JSContext *ctx, DynBuf *out, JSValueConst value)
{
    JSFunctionBytecode *b = JS_GetFunctionBytecode(value);
    if (JS_IsSymbol(value)) {
        dbuf_putstr(out, "Symbol(");
        put_string_free(ctx, out, JS_AtomToString(ctx, js_get_atom_index(ctx->rt, JS_VALUE_GET_PTR(value))));
        dbuf_putc(out, ')');
    } else if (!JS_IsObject(value)) {
        put_string_free(ctx, out, JS_ToString(ctx, value));
    } else if (b && b->source) {
        put_text(out, b->source, b->source + b->source_len);
    } else if (JS_GetClassID(value) == JS_CLASS_C_FUNCTION) {
        dbuf_putstr(out, "function ");
        put_string_free(ctx, out, js_dup(own_data_property(JS_VALUE_GET_OBJ(value), JS_ATOM_name)));
        dbuf_putstr(out, "() { [native code] }");
    } else {
        bool is_plain = JS_GetClassID(value) != JS_CLASS_ARRAY && JS_VALUE_GET_OBJ(value)->shape->proto;
        dbuf_putstr(out, is_plain ? "#<" : "[object ");
        put_string_free(ctx, out, js_type_name(ctx, value));
        dbuf_putstr(out, is_plain ? ">" : "]");
    }
}

// In `format`, %s is `value`, %t its type, %q the value as source text, and %k is `key`.
static JSValue js_throw_about_key(JSContext *ctx, const char *format, JSValueConst value, JSAtom key)
{
    DynBuf message;
    js_dbuf_init(ctx, &message);
    for (; *format; format++) {
        if (*format != '%') {
            dbuf_putc(&message, *format);
        } else if (*++format == 'k') {
            JSValue name = JS_AtomGetKind(ctx, key) == JS_ATOM_KIND_PRIVATE ? JS_AtomToString(ctx, key) : JS_AtomToValue(ctx, key);
            put_value(ctx, &message, name);
            JS_FreeValue(ctx, name);
        } else if (*format == 't') {
            put_string_free(ctx, &message, JS_AtomToString(ctx, js_operator_typeof(ctx, value)));
        } else {
            const char *quote = *format == 'q' && JS_IsString(value) ? "\"" : "";
            dbuf_putstr(&message, quote);
            put_value(ctx, &message, value);
            dbuf_putstr(&message, quote);
        }
    }
    return throw_built_message(ctx, JS_TYPE_ERROR, &message);
}

static JSValue js_throw_about(JSContext *ctx, const char *format, JSValueConst value)
{
    return js_throw_about_key(ctx, format, value, JS_ATOM_NULL);
}

// For a failed change to a property: throws only where `flags` say so.
static int js_refuse_change(JSContext *ctx, int flags, const char *format, JSValueConst object, JSAtom key)
{
    if (!(flags & JS_PROP_THROW) && !((flags & JS_PROP_THROW_STRICT) && is_strict_mode(ctx)))
        return false;
    js_throw_about_key(ctx, format, object, key);
    return -1;
}

static JSValue js_throw_not_a_function(JSContext *ctx, JSValueConst value)
{
    return js_throw_about(ctx, "%q is not a function", value);
}

// The source text at the running instruction, if the innermost frame has any.
static const char *current_source(JSContext *ctx, const char **expression_start)
{
    JSStackFrame *sf = ctx->rt->current_stack_frame;
    JSFunctionBytecode *b = sf ? JS_GetFunctionBytecode(sf->cur_func) : NULL;
    if (!b || !b->script)
        return NULL;
    JSPosition position = js_position_of(sf->code, sf->insn - sf->code->insns);
    *expression_start = b->script->text + min_uint32(position.expression_start, b->script->length);
    return b->script->text + min_uint32(position.offset, b->script->length);
}

static JSValue js_throw_bad_callee(JSContext *ctx, JSValueConst callee, bool is_new)
{
    const char *start, *at = current_source(ctx, &start);
    DynBuf message;
    js_dbuf_init(ctx, &message);
    if (at && is_new && !strncmp(at, "new", 3)) {
        put_member_chain(&message, skip_blanks(at + 3), at + strlen(at), false);
    } else if (at && !is_new) {
        put_member_chain(&message, start, skip_name(at), true);
    } else {
        dbuf_putstr(&message, at ? "Super constructor " : "");
        put_value(ctx, &message, callee);
    }
    dbuf_putstr(&message, is_new ? " is not a constructor" : " is not a function");
    return throw_built_message(ctx, JS_TYPE_ERROR, &message);
}

static JSValue js_throw_not_callable(JSStackFrame *caller, JSStackFrame *call)
{
    if (JS_IsUninitialized(call->cur_func) && (caller->insn->flags & B_IS_CAPTURE))
        return JS_ThrowReferenceErrorUninitialized(REALM(caller), caller->code->bytecode->closure_var[caller->insn->b].var_name);
    return js_throw_bad_callee(REALM(caller), call->cur_func, call->is_constructor);
}

static void js_throw_needs_new(JSStackFrame *sf)
{
    JSValue name = own_data_property(JS_VALUE_GET_OBJ(sf->cur_func), JS_ATOM_name);
    bool has_name = JS_IsString(name) && !JS_IsEmptyString(name);
    js_throw_about(REALM(sf), has_name ? "Class constructor %s cannot be invoked without 'new'" : "Class constructors cannot be invoked without 'new'", name);
}

static JSValue js_throw_not_iterable(JSContext *ctx, JSValueConst value, bool is_async)
{
    const char *start, *at = current_source(ctx, &start);
    if (at && *at == '[' && *(start = skip_blanks(skip_group(at))) == '=')
        at = JS_IsObject(value) ? skip_blanks(start + 1) : NULL;
    if (!at || *at == '[')
        return js_throw_about(ctx, JS_IsUndefined(value) ? "undefined is not iterable (cannot read property Symbol(Symbol.iterator))"
                                   : JS_IsObject(value)  ? "%t is not iterable (cannot read property Symbol(Symbol.iterator))"
                                                         : "%t %s is not iterable (cannot read property Symbol(Symbol.iterator))", value);
    DynBuf message;
    js_dbuf_init(ctx, &message);
    put_member_chain(&message, at, at + strlen(at), true);
    if (message.size > 5 && !memcmp(message.buf + message.size - 5, "(...)", 5)) {
        message.size -= 5;
        dbuf_putstr(&message, " is not a function or its return value");
    }
    dbuf_putstr(&message, is_async ? " is not async iterable" : " is not iterable");
    return throw_built_message(ctx, JS_TYPE_ERROR, &message);
}

// `value` is null or undefined, in a `with` statement or a destructuring pattern.
static JSValue js_throw_not_destructurable(JSContext *ctx, JSValueConst value)
{
    const char *start, *at = current_source(ctx, &start), *kind = JS_IsNull(value) ? "null" : "undefined";
    if (!at || *start != '{')
        return JS_ThrowTypeError(ctx, "Cannot convert undefined or null to object");
    const char *key = skip_blanks(start + 1), *after = skip_blanks(skip_group(start));
    DynBuf message;
    js_dbuf_init(ctx, &message);
    dbuf_putstr(&message, "Cannot destructure '");
    if (skip_name(key) > key) {
        message.size--;
        dbuf_putstr(&message, "property '");
        put_text(&message, key, skip_name(key));
        dbuf_putstr(&message, "' of '");
    }
    if (*after == '=')
        put_member_chain(&message, skip_blanks(after + 1), after + strlen(after), true);
    else
        dbuf_putstr(&message, JS_IsNull(value) ? "object null" : kind);
    dbuf_printf(&message, "' as it is %s.", kind);
    return throw_built_message(ctx, JS_TYPE_ERROR, &message);
}
