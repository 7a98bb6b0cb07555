// Listing and copying the properties of plain objects, straight from their shape.

// Defines a data property that the object lacks. Consumes `value` if it returns true.
static inline bool quick_define(JSContext *ctx, JSValueConst object, JSAtom name, JSValue value, int flags)
{
    JSObject *p = JS_VALUE_GET_OBJ(object);
    if (!JS_IsObject(object) || p->is_exotic || !p->extensible || (flags & ~(JS_PROP_C_W_E | JS_PROP_THROW)) || find_own_property1(p, name))
        return false;
    add_property(ctx, p, name, flags & JS_PROP_C_W_E)->u.value = value;
    return true;
}

// True if each entry of the shape is a data property, deleted, or named by a string that is no index.
static bool has_only_named_data(JSContext *ctx, JSObject *p)
{
    if (p->class_id != JS_CLASS_OBJECT)
        return false;
    for (JSShapeProperty *entry = get_shape_prop(p->shape), *end = entry + p->shape->prop_count; entry < end; entry++) {
        if (__JS_AtomIsTaggedInt(entry->atom) || (entry->flags & JS_PROP_TMASK))
            return false;
        JSString *name = ctx->rt->atom_array[entry->atom];
        if (entry->atom && (name->atom_type != JS_ATOM_TYPE_STRING || (name->len == 10 && is_digit(string_get(name, 0)))))
            return false;
    }
    return true;
}

// Object.keys, values and entries.
static JSValue quick_object_list(JSContext *ctx, JSValueConst object, int flags, int kind)
{
    JSObject *p = object_or_null(object);
    if (flags != (JS_GPN_ENUM_ONLY | JS_GPN_STRING_MASK) || !p || !has_only_named_data(ctx, p))
        return JS_UNINITIALIZED;
    JSObject *list = js_new_dense_array(ctx, p->shape->prop_count - p->shape->deleted_prop_count);
    COUNT(list) = 0;
    for (int i = 0; i < p->shape->prop_count; i++) {
        JSShapeProperty *entry = &get_shape_prop(p->shape)[i];
        if (!(entry->flags & JS_PROP_ENUMERABLE))
            continue;
        JSValue pair[] = { borrowed_atom_value(ctx->rt, entry->atom), p->prop[i].u.value };
        JSValue item = kind == JS_ITERATOR_KIND_KEY_AND_VALUE ? js_copy_to_array(ctx, pair, 2) : retain(pair[kind == JS_ITERATOR_KIND_VALUE]);
        ELEMENTS(list)[COUNT(list)++] = item;
    }
    set_count(list, COUNT(list));
    return JS_MKPTR(JS_TAG_OBJECT, list);
}

// Gives `p`, which has no properties, the shape `sh`. Its properties are not initialized.
static void adopt_shape(JSContext *ctx, JSObject *p, JSShape *sh)
{
    p->prop = js_realloc(ctx, p->prop, sh->prop_size * sizeof(JSProperty));
    js_free_shape(ctx->rt, p->shape);
    p->shape = js_dup_shape(sh);
}

// `{ ...source }` and `Object.assign({}, source)`.
static bool quick_copy_properties(JSContext *ctx, JSValueConst target, JSObject *source, bool is_assignment)
{
    JSObject *p = JS_VALUE_GET_OBJ(target);
    JSShape *sh = source->shape;
    if (JS_GetClassID(target) != JS_CLASS_OBJECT || p->shape->prop_count || !p->extensible || p->is_watched || !sh->is_hashed ||
        sh->proto != p->shape->proto || p == source || !has_only_named_data(ctx, source))
        return false;
    for (int i = 0; i < sh->prop_count; i++) {
        if (get_shape_prop(sh)[i].flags != JS_PROP_C_W_E || (is_assignment && !assignment_adds(p, get_shape_prop(sh)[i].atom)))
            return false;
    }
    adopt_shape(ctx, p, sh);
    for (int i = 0; i < sh->prop_count; i++)
        p->prop[i].u.value = retain(source->prop[i].u.value);
    return true;
}

// A `for in` loop keeps its keys as the shape of its iterator, which can be the object's own.
static bool quick_for_in(JSContext *ctx, JSObject *iterator, JSObject *p)
{
    if (!p->shape->is_hashed || !has_only_named_data(ctx, p))
        return false;
    for (JSObject *prototype = p->shape->proto; prototype; prototype = prototype->shape->proto) {
        if (prototype->is_exotic)
            return false;
        for (int i = 0; i < prototype->shape->prop_count; i++) {
            if (get_shape_prop(prototype->shape)[i].flags & JS_PROP_ENUMERABLE)
                return false;
        }
    }
    adopt_shape(ctx, iterator, p->shape);
    for (int i = 0; i < p->shape->prop_count; i++)
        iterator->prop[i].u.value = JS_UNDEFINED;
    return true;
}
