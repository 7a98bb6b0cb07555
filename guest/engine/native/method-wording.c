// V8's words where they depend on which built-in function throws, and on what it was given.

// QuickJS's format; the start of the function's full name; V8's words, in which %f is that name, %t is
// `this`, and %0 to %2 are arguments.
static const char *const method_wording[][3] = {
    { "%s object expected", "", "Method %f called on incompatible receiver %t" },
    { "null or undefined are forbidden", "String.", "%f called on null or undefined" },
    { "not an object", "Object.setPrototypeOf", "Object prototype may only be an Object or null: %1" },
    { "not an object", "Object.definePropert", "%f called on non-object" },
    { "not an object", "Reflect.", "%f called on non-object" },
    { "not an object", "Proxy", "Cannot create proxy with a non-object as target or handler" },
    { "object prototype may only be an Object or null", "Object.create", "Object prototype may only be an Object or null: %0" },
    { "Property description must be an object", "Object.defineProperty", "Property description must be an object: %2" },
    { "not a symbol", "Symbol.keyFor", "%0 is not a symbol" },
    { "invalid array index", "ArrayBuffer", "Invalid array buffer length" },
    { "invalid repeat count", "String.", "Invalid count value: %0" },
    { "invalid code point", "String.", "Invalid code point %0" },
    { "regexp must have the 'g' flag", "String.", "%f called with a non-global RegExp argument" },
    { "regexp not supported", "String.", "First argument to %f must not be a regular expression" },
    { "invalid number of digits", "Number.prototype.toFixed", "toFixed() digits argument must be between 0 and 100" },
    { "invalid number of digits", "Number.prototype.toPrecision", "toPrecision() argument must be between 1 and 100" },
    { "cannot convert to BigInt: not an integer", "BigInt", "The number %0 cannot be converted to a BigInt because it is not an integer" },
    { "cannot convert to BigInt", "BigInt", "Cannot convert %0 to a BigInt" },
    { "invalid BigInt literal", "BigInt", "Cannot convert %0 to a BigInt" },
    { "invalid value used as %s key", "WeakSet.", "Invalid value used in weak set" },
    { "invalid value used as %s key", "WeakMap.", "Invalid value used as weak map key" },
    { "invalid target", "WeakRef", "WeakRef: invalid target" },
};

// Such as `Map.prototype.get`, if a global has the function.
static void put_full_name(JSContext *ctx, DynBuf *out, JSValueConst function)
{
    JSValue name = own_data_property(JS_VALUE_GET_OBJ(function), JS_ATOM_name);
    JSAtom key = JS_IsString(name) ? JS_ValueToAtom(ctx, name) : JS_DupAtom(ctx, JS_ATOM_empty_string);
    JSObject *global = js_original_global(ctx);
    for (int i = 0; i < global->shape->prop_count && !out->size; i++) {
        JSShapeProperty *entry = &get_shape_prop(global->shape)[i];
        JSObject *owner = entry->atom && !(entry->flags & JS_PROP_TMASK) ? object_or_null(global->prop[i].u.value) : NULL;
        JSObject *prototype = owner ? object_or_null(own_data_property(owner, JS_ATOM_prototype)) : NULL;
        bool is_method = prototype && own_data_property(prototype, key) == function;
        if (is_method || (owner && owner != global && own_data_property(owner, key) == function)) {
            put_string_free(ctx, out, JS_AtomToString(ctx, entry->atom));
            dbuf_putstr(out, is_method ? ".prototype." : ".");
        }
    }
    put_string_free(ctx, out, JS_AtomToString(ctx, key));
    dbuf_putc(out, '\0');
    JS_FreeAtom(ctx, key);
}

// The error that V8 would make in place of the one of `format`, or JS_UNINITIALIZED.
static JSValue js_make_method_error(JSContext *ctx, JSErrorEnum type, const char *format)
{
    JSRuntime *rt = ctx->rt;
    JSStackFrame *sf = rt->current_stack_frame;
    JSValue error = JS_UNINITIALIZED;
    DynBuf name, message;
    if (!sf || JS_GetClassID(sf->cur_func) != JS_CLASS_C_FUNCTION)
        return error;
    const JSValue *argv = (uint8_t *)sf >= rt->frames && (uint8_t *)sf < rt->frames_top ? ARGUMENTS(sf) : sf->arg_buf;
    js_dbuf_init(ctx, &name);
    js_dbuf_init(ctx, &message);
    for (int i = 0; i < countof(method_wording) && !message.size; i++) {
        const char *const *row = method_wording[i];
        if (strcmp(row[0], format))
            continue;
        if (!name.size)
            put_full_name(ctx, &name, sf->cur_func);
        if (strncmp((char *)name.buf, row[1], strlen(row[1])) || (!*row[1] && !strstr((char *)name.buf, ".prototype.")))
            continue;
        for (const char *p = row[2]; *p; p++) {
            if (*p != '%')
                dbuf_putc(&message, *p);
            else if (*++p == 'f')
                dbuf_putstr(&message, (char *)name.buf);
            else
                put_value(ctx, &message, *p == 't' ? sf->this_val : *p - '0' < JS_VALUE_GET_OBJ(sf->cur_func)->u.cfunc.length ? argv[*p - '0'] : JS_UNDEFINED);
        }
        dbuf_putc(&message, '\0');
        error = JS_MakeError2(ctx, type, true, (char *)message.buf);
    }
    dbuf_free(&name);
    dbuf_free(&message);
    return error;
}
