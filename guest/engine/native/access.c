/* Direct views of strings, buffers and collections. */

/* `flat` comes from JS_ToString(). The characters live as long as it does. */
const void *JS_GetStringUnits(JSValueConst flat, uint32_t *len, bool *is_wide)
{
    JSString *p = JS_VALUE_GET_STRING(flat);
    *len = p->len;
    *is_wide = p->is_wide_char;
    return strv(p);
}

JSValue JS_NewStringLatin1(JSContext *ctx, const char *buf, size_t len)
{
    if (len > JS_STRING_LEN_MAX)
        return JS_ThrowRangeError(ctx, "Invalid string length");
    return len ? js_new_string8_len(ctx, buf, len) : js_empty_string(ctx->rt);
}

/* The buffer behind a view or a buffer, and the part of it that `val` covers. */
static JSObject *js_covered_bytes(JSValueConst val, uint32_t *start, uint32_t *len)
{
    JSObject *p;
    JSTypedArray *ta;

    if (!JS_IsObject(val))
        return NULL;
    p = JS_VALUE_GET_OBJ(val);
    *start = *len = 0;
    if (p->class_id == JS_CLASS_ARRAY_BUFFER || p->class_id == JS_CLASS_SHARED_ARRAY_BUFFER) {
        *len = p->u.array_buffer->byte_length;
        return p;
    }
    if (!is_typed_array(p->class_id) && p->class_id != JS_CLASS_DATAVIEW)
        return NULL;
    ta = p->u.typed_array;
    if (p->class_id == JS_CLASS_DATAVIEW ? dataview_is_oob(p) : typed_array_is_oob(p))
        return ta->buffer;
    *start = ta->offset;
    if (p->class_id != JS_CLASS_DATAVIEW)
        *len = p->u.array.count << typed_array_size_log2(p->class_id);
    else
        *len = ta->track_rab ? ta->buffer->u.array_buffer->byte_length - ta->offset : ta->length;
    return ta->buffer;
}

/* False unless `val` is a view or a buffer. One that is detached or out of bounds is empty. */
bool JS_GetBytes(JSValueConst val, uint8_t **data, uint32_t *len)
{
    uint32_t start;
    JSObject *buffer = js_covered_bytes(val, &start, len);
    if (buffer)
        *data = *len ? buffer->u.array_buffer->data + start : NULL;
    return buffer != NULL;
}

static JSValue js_access_byte_view(JSContext *ctx, JSValueConst this_val, int argc, JSValueConst *argv)
{
    uint64_t offset, count;
    uint32_t start, len;
    JSObject *buffer;
    JSValue view;

    if (JS_ToIndex(ctx, &offset, argv[2]) || JS_ToIndex(ctx, &count, argv[3]))
        return JS_EXCEPTION;
    buffer = js_covered_bytes(argv[1], &start, &len);
    if (!buffer)
        return JS_ThrowTypeError(ctx, "Receiver is not a typed array");
    if (buffer->u.array_buffer->detached)
        return JS_ThrowTypeErrorDetachedArrayBuffer(ctx);
    if (offset + count > len)
        return JS_ThrowRangeError(ctx, "Invalid typed array length");
    view = JS_NewObjectProtoClass(ctx, argv[0], JS_CLASS_UINT8_ARRAY);
    if (JS_IsException(view))
        return view;
    if (typed_array_init(ctx, view, js_dup(JS_MKPTR(JS_TAG_OBJECT, buffer)), start + offset, count, false)) {
        JS_FreeValue(ctx, view);
        return JS_EXCEPTION;
    }
    return view;
}

static JSValue js_access_pin(JSContext *ctx, JSValueConst this_val, int argc, JSValueConst *argv, int set)
{
    JSArrayBuffer *abuf = JS_GetOpaque(argv[0], JS_CLASS_ARRAY_BUFFER);
    if (abuf && set)
        abuf->pinned = true;
    return js_bool(abuf && abuf->pinned);
}

static JSValue js_access_kind(JSContext *ctx, JSValueConst this_val, int argc, JSValueConst *argv)
{
    JSClassID id;

    if (!JS_IsObject(argv[0]))
        return JS_UNDEFINED;
    id = JS_VALUE_GET_OBJ(argv[0])->class_id;
    return JS_AtomToString(ctx, id == JS_CLASS_PROXY ? JS_ATOM_Proxy :
                                id == JS_CLASS_MODULE_NS ? JS_ATOM_Module :
                                ctx->rt->class_array[id].class_name);
}

static JSValue js_access_pair(JSContext *ctx, JSValueConst first, JSValueConst second)
{
    JSValueConst items[2] = { first, second };
    return js_create_array(ctx, 2, items);
}

/* The shape holds every key but the indices of dense arrays, typed arrays and strings. */
static JSValue js_access_named_keys(JSContext *ctx, JSValueConst this_val, int argc, JSValueConst *argv)
{
    static const JSAtomKindEnum order[] = { JS_ATOM_KIND_STRING, JS_ATOM_KIND_SYMBOL };
    bool include_hidden = JS_ToBool(ctx, argv[1]);
    uint32_t count = 0, index;
    JSValue keys;

    if (!JS_IsObject(argv[0]))
        return JS_ThrowTypeErrorNotAnObject(ctx);
    keys = JS_NewArray(ctx);
    for (int pass = 0; pass < 2 && !JS_IsException(keys); pass++) {
        JSObject *p = JS_VALUE_GET_OBJ(argv[0]);
        for (int i = 0; i < p->shape->prop_count; i++) {
            JSShapeProperty *prs = &get_shape_prop(p->shape)[i];
            if (prs->atom == JS_ATOM_NULL || !(include_hidden || (prs->flags & JS_PROP_ENUMERABLE)) ||
                JS_AtomGetKind(ctx, prs->atom) != order[pass] || JS_AtomIsArrayIndex(ctx, &index, prs->atom))
                continue;
            if (JS_DefinePropertyValueUint32(ctx, keys, count++, JS_AtomToValue(ctx, prs->atom), JS_PROP_C_W_E) < 0) {
                JS_FreeValue(ctx, keys);
                return JS_EXCEPTION;
            }
        }
    }
    return keys;
}

static JSValue js_access_proxy_parts(JSContext *ctx, JSValueConst this_val, int argc, JSValueConst *argv)
{
    JSProxyData *s = JS_GetOpaque(argv[0], JS_CLASS_PROXY);
    return s && !s->is_revoked ? js_access_pair(ctx, s->target, s->handler) : JS_UNDEFINED;
}

static JSValue js_access_promise_state(JSContext *ctx, JSValueConst this_val, int argc, JSValueConst *argv)
{
    JSValue result = JS_PromiseResult(ctx, argv[0]);
    JSValue pair = js_access_pair(ctx, js_int32(JS_PromiseState(ctx, argv[0])), result);
    JS_FreeValue(ctx, result);
    return pair;
}

static JSValue js_access_peek_entries(JSContext *ctx, JSValueConst this_val, int argc, JSValueConst *argv)
{
    JSValueConst source = argv[0];
    JSClassID id = JS_GetClassID(source);
    JSMapRecord *after = NULL;
    JSIteratorKindEnum kind;
    JSValue items, pair, *values = NULL;
    uint32_t count = 0;
    bool is_set;

    if (id == JS_CLASS_MAP_ITERATOR || id == JS_CLASS_SET_ITERATOR) {
        JSMapIteratorData *it = JS_GetOpaque(source, id);
        is_set = id == JS_CLASS_SET_ITERATOR;
        source = it->obj; /* undefined once the iterator has finished */
        kind = it->kind;
        after = it->cur_record;
    } else if (id >= JS_CLASS_MAP && id <= JS_CLASS_WEAKSET) {
        is_set = id == JS_CLASS_SET || id == JS_CLASS_WEAKSET;
        kind = is_set ? JS_ITERATOR_KIND_KEY : JS_ITERATOR_KIND_KEY_AND_VALUE;
    } else {
        return JS_ThrowTypeError(ctx, "not a collection");
    }
    if (JS_IsObject(source)) {
        JSMapState *s = JS_VALUE_GET_OBJ(source)->u.map_state;
        /* Take every reference before making an object: a collection could drop weak records. */
        values = js_malloc(ctx, (2 * s->record_count + 1) * sizeof(JSValue));
        if (!values)
            return JS_EXCEPTION;
        for (struct list_head *el = after ? after->link.next : s->records.next; el != &s->records; el = el->next) {
            JSMapRecord *mr = list_entry(el, JSMapRecord, link);
            if (mr->empty)
                continue;
            if (kind != JS_ITERATOR_KIND_VALUE)
                values[count++] = js_dup(mr->key);
            if (kind != JS_ITERATOR_KIND_KEY)
                values[count++] = js_dup(is_set ? mr->key : mr->value);
        }
    }
    items = JS_NewArrayFrom(ctx, count, values);
    js_free(ctx, values);
    if (JS_IsException(items))
        return items;
    pair = js_access_pair(ctx, items, js_bool(kind == JS_ITERATOR_KIND_KEY_AND_VALUE));
    JS_FreeValue(ctx, items);
    return pair;
}

static const JSCFunctionListEntry js_access_funcs[] = {
    JS_CFUNC_DEF("kindOf", 1, js_access_kind),
    JS_CFUNC_DEF("namedKeys", 2, js_access_named_keys),
    JS_CFUNC_DEF("proxyParts", 1, js_access_proxy_parts),
    JS_CFUNC_DEF("promiseState", 1, js_access_promise_state),
    JS_CFUNC_DEF("peekEntries", 1, js_access_peek_entries),
    JS_CFUNC_DEF("byteView", 4, js_access_byte_view),
    JS_CFUNC_MAGIC_DEF("pinBuffer", 1, js_access_pin, true),
    JS_CFUNC_MAGIC_DEF("isPinnedBuffer", 1, js_access_pin, false),
};

int JS_AddAccessFunctions(JSContext *ctx, JSValueConst obj)
{
    for (size_t i = 0; i < countof(js_access_funcs); i++) {
        const JSCFunctionListEntry *e = &js_access_funcs[i];
        JSValue func = JS_NewCFunction2(ctx, e->u.func.cfunc.generic, e->name, e->u.func.length, e->u.func.cproto, e->magic);
        if (JS_IsException(func) || JS_SetPropertyStr(ctx, obj, e->name, func) < 0)
            return -1;
    }
    return 0;
}
