/* The global object of a `vm` context. It has no properties of its own: it shows those of the
 * user's sandbox object in front of those of the realm's original global, which keeps the
 * built-ins and records `var` declarations. */

typedef struct {
    JSValue sandbox;
    JSValue original;
} JSSandboxGlobal;

static JSClassID js_sandbox_class_id;

static JSSandboxGlobal *js_sandbox_of(JSValueConst global)
{
    return JS_VALUE_GET_OBJ(global)->u.opaque;
}

static JSObject *js_original_global(JSContext *ctx)
{
    JSObject *p = JS_VALUE_GET_OBJ(ctx->global_obj);
    return p->is_exotic ? JS_VALUE_GET_OBJ(js_sandbox_of(ctx->global_obj)->original) : p;
}

static JSShapeProperty *js_sandbox_find_original(JSSandboxGlobal *s, JSAtom prop)
{
    return find_own_property1(JS_VALUE_GET_OBJ(s->original), prop);
}

static JSValue js_sandbox_get(JSContext *ctx, JSValueConst obj, JSAtom prop, JSValueConst receiver)
{
    JSSandboxGlobal *s = js_sandbox_of(obj);
    JSObject *proto;
    JSValue value;
    int found;

    /* A sandbox can inherit from the global that it backs. */
    if (js_check_stack_overflow(ctx->rt, 0))
        return JS_ThrowStackOverflow(ctx);
    value = JS_GetProperty(ctx, s->sandbox, prop);
    if (JS_IsObject(value) && JS_VALUE_GET_OBJ(value) == JS_VALUE_GET_OBJ(s->sandbox)) {
        JS_FreeValue(ctx, value);
        return js_dup(obj);
    }
    if (!JS_IsUndefined(value))
        return value;
    if ((found = JS_HasProperty(ctx, s->sandbox, prop)))
        return found < 0 ? JS_EXCEPTION : JS_UNDEFINED;
    if (js_sandbox_find_original(s, prop))
        return JS_GetPropertyInternal(ctx, s->original, prop, receiver, false);
    proto = JS_VALUE_GET_OBJ(obj)->shape->proto;
    return proto ? JS_GetPropertyInternal(ctx, JS_MKPTR(JS_TAG_OBJECT, proto), prop, receiver, false) : JS_UNDEFINED;
}

static int js_sandbox_has(JSContext *ctx, JSValueConst obj, JSAtom prop)
{
    JSSandboxGlobal *s = js_sandbox_of(obj);
    JSObject *proto;
    int found;

    if (js_check_stack_overflow(ctx->rt, 0)) {
        JS_ThrowStackOverflow(ctx);
        return -1;
    }
    if (js_sandbox_find_original(s, prop))
        return true;
    found = JS_IsProxy(s->sandbox) ? JS_HasProperty(ctx, s->sandbox, prop) : JS_GetOwnProperty(ctx, NULL, s->sandbox, prop);
    if (found)
        return found;
    proto = JS_VALUE_GET_OBJ(obj)->shape->proto;
    return proto ? JS_HasProperty(ctx, JS_MKPTR(JS_TAG_OBJECT, proto), prop) : false;
}

static int js_sandbox_set(JSContext *ctx, JSValueConst obj, JSAtom prop, JSValueConst value,
                          JSValueConst receiver, int flags)
{
    JSSandboxGlobal *s = js_sandbox_of(obj);
    JSShapeProperty *original = js_sandbox_find_original(s, prop);
    JSObject *proto = JS_VALUE_GET_OBJ(obj)->shape->proto;
    bool is_inherited = !JS_IsObject(receiver) || JS_VALUE_GET_OBJ(receiver) != JS_VALUE_GET_OBJ(obj);
    int found;

    if (js_check_stack_overflow(ctx->rt, 0)) {
        JS_ThrowStackOverflow(ctx);
        return -1;
    }
    if (original && !(original->flags & JS_PROP_WRITABLE))
        return JS_SetPropertyInternal2(ctx, s->original, prop, js_dup(value), is_inherited ? receiver : s->original, flags);
    /* Setters on the global's own prototypes, such as those of a DOM's `Window`. */
    for (; proto && proto->class_id != JS_CLASS_PROXY; proto = proto->shape->proto) {
        JSShapeProperty *prs = find_own_property1(proto, prop);
        if (!prs)
            continue;
        if ((prs->flags & JS_PROP_TMASK) != JS_PROP_GETSET || original)
            break;
        if ((found = JS_GetOwnProperty(ctx, NULL, s->sandbox, prop)) < 0)
            return -1;
        if (found)
            break;
        return JS_SetPropertyInternal2(ctx, JS_MKPTR(JS_TAG_OBJECT, proto), prop, js_dup(value), receiver, flags);
    }
    return JS_SetPropertyInternal2(ctx, s->sandbox, prop, js_dup(value), is_inherited ? receiver : s->sandbox, flags);
}

static int js_sandbox_get_own(JSContext *ctx, JSPropertyDescriptor *desc, JSValueConst obj, JSAtom prop)
{
    JSSandboxGlobal *s = js_sandbox_of(obj);
    int found = JS_GetOwnProperty(ctx, desc, s->sandbox, prop);
    return found ? found : JS_GetOwnProperty(ctx, desc, s->original, prop);
}

static int js_sandbox_define(JSContext *ctx, JSValueConst obj, JSAtom prop, JSValueConst value,
                             JSValueConst getter, JSValueConst setter, int flags)
{
    JSSandboxGlobal *s = js_sandbox_of(obj);
    JSShapeProperty *original = js_sandbox_find_original(s, prop);
    bool has_content = flags & (JS_PROP_HAS_VALUE | JS_PROP_HAS_GET | JS_PROP_HAS_SET);
    bool is_frozen = original && !(original->flags & (JS_PROP_WRITABLE | JS_PROP_CONFIGURABLE));
    int is_shadowed = original ? JS_GetOwnProperty(ctx, NULL, s->sandbox, prop) : true;

    if (is_shadowed < 0)
        return -1;
    /* A change of attributes alone must not hide a built-in behind `undefined`. */
    if (is_frozen || (!is_shadowed && !has_content))
        return JS_DefineProperty(ctx, s->original, prop, value, getter, setter, flags);
    /* What is left unsaid stays as it was. */
    if (!is_shadowed) {
        int kept = JS_PROP_CONFIGURABLE | JS_PROP_ENUMERABLE | (flags & JS_PROP_HAS_VALUE ? JS_PROP_WRITABLE : 0);
        kept &= ~(flags >> JS_PROP_HAS_SHIFT);
        flags = (flags & ~kept) | (original->flags & kept) | (kept << JS_PROP_HAS_SHIFT);
    }
    return JS_DefineProperty(ctx, s->sandbox, prop, value, getter, setter, flags);
}

static int js_sandbox_delete(JSContext *ctx, JSValueConst obj, JSAtom prop)
{
    JSSandboxGlobal *s = js_sandbox_of(obj);
    JSShapeProperty *original = js_sandbox_find_original(s, prop);
    int deleted = original && !(original->flags & JS_PROP_CONFIGURABLE) ? false : JS_DeleteProperty(ctx, s->sandbox, prop, 0);
    return deleted == true ? JS_DeleteProperty(ctx, s->original, prop, 0) : deleted;
}

static int js_sandbox_keys(JSContext *ctx, JSPropertyEnum **keys, uint32_t *count, JSValueConst obj)
{
    JSSandboxGlobal *s = js_sandbox_of(obj);
    int every_key = JS_GPN_STRING_MASK | JS_GPN_SYMBOL_MASK;
    JSPropertyEnum *added, *all;
    uint32_t i, added_count;

    if (JS_GetOwnPropertyNames(ctx, &added, &added_count, s->sandbox, every_key))
        return -1;
    if (JS_GetOwnPropertyNames(ctx, keys, count, s->original, every_key))
        goto fail;
    if (!(all = js_realloc(ctx, *keys, sizeof(*all) * (*count + added_count + 1)))) {
        JS_FreePropertyEnum(ctx, *keys, *count);
    fail:
        JS_FreePropertyEnum(ctx, added, added_count);
        return -1;
    }
    for (i = 0; i < added_count; i++) {
        if (!js_sandbox_find_original(s, added[i].atom))
            all[(*count)++].atom = JS_DupAtom(ctx, added[i].atom);
    }
    JS_FreePropertyEnum(ctx, added, added_count);
    *keys = all;
    return 0;
}

static void js_sandbox_finalizer(JSRuntime *rt, JSValueConst obj)
{
    JSSandboxGlobal *s = js_sandbox_of(obj);

    JS_FreeValueRT(rt, s->sandbox);
    JS_FreeValueRT(rt, s->original);
    js_free_rt(rt, s);
}

static void js_sandbox_mark(JSRuntime *rt, JSValueConst obj, JS_MarkFunc *mark_func)
{
    JSSandboxGlobal *s = js_sandbox_of(obj);

    JS_MarkValue(rt, s->sandbox, mark_func);
    JS_MarkValue(rt, s->original, mark_func);
}

static JSValue js_realm_attachSandbox(JSContext *ctx, JSValueConst this_val, int argc, JSValueConst *argv)
{
    static JSClassExoticMethods methods = {
        .get_own_property = js_sandbox_get_own,
        .get_own_property_names = js_sandbox_keys,
        .delete_property = js_sandbox_delete,
        .define_own_property = js_sandbox_define,
        .has_property = js_sandbox_has,
        .get_property = js_sandbox_get,
        .set_property = js_sandbox_set,
    };
    static const JSClassDef class = {
        .class_name = "Object",
        .finalizer = js_sandbox_finalizer,
        .gc_mark = js_sandbox_mark,
        .exotic = &methods,
    };
    JSSandboxGlobal *s;
    JSValue global;

    if (!js_sandbox_class_id && JS_NewClass(ctx->rt, JS_NewClassID(ctx->rt, &js_sandbox_class_id), &class))
        return JS_ThrowOutOfMemory(ctx);
    if (!(s = js_malloc(ctx, sizeof(*s))))
        return JS_EXCEPTION;
    global = JS_NewObjectProtoClass(ctx, ctx->class_proto[JS_CLASS_OBJECT], js_sandbox_class_id);
    if (JS_IsException(global)) {
        js_free(ctx, s);
        return global;
    }
    s->sandbox = js_dup(argv[0]);
    s->original = ctx->global_obj;
    JS_VALUE_GET_OBJ(global)->u.opaque = s;
    ctx->global_obj = global;
    return JS_SetProperty(ctx, s->original, JS_ATOM_globalThis, js_dup(global)) < 0 ? JS_EXCEPTION : JS_UNDEFINED;
}
