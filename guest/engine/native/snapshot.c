// What happens to the engine before a snapshot is taken, and after each start from it.

// Room for the names and shapes of a small program, so that it copies none of the tables.
#define SPARE_TABLE_ENTRIES 2048

#define UNCACHED_ACCESSES 5000

static void make_room_in_tables(JSContext *ctx)
{
    JSRuntime *rt = ctx->rt;
    JSValue symbols[SPARE_TABLE_ENTRIES];
    for (int i = 0; i < SPARE_TABLE_ENTRIES; i++)
        symbols[i] = JS_NewSymbol(ctx, "", false);
    for (int i = SPARE_TABLE_ENTRIES; i-- > 0;)
        JS_FreeValue(ctx, symbols[i]);
    while (rt->atom_count + SPARE_TABLE_ENTRIES >= rt->atom_count_resize)
        JS_ResizeAtomHash(rt, rt->atom_hash_size * 2);
    while (2 * (rt->shape_hash_count + SPARE_TABLE_ENTRIES) > rt->shape_hash_size)
        resize_shape_hash(rt, rt->shape_hash_bits + 1);
}

// Does once what each process would do on first use. A method is made when it is first read.
static void finish_object(JSContext *ctx, JSGCObjectHeader *header)
{
    if (JS_GC_TYPE(header) == JS_GC_OBJ_TYPE_FUNCTION_BYTECODE) {
        JSFunctionBytecode *b = (JSFunctionBytecode *)header;
        if (!b->code && !b->stub.parameters && !js_lower(b))
            JS_FreeValue(ctx, JS_GetException(ctx));
    } else if (JS_GC_TYPE(header) == JS_GC_OBJ_TYPE_JS_OBJECT) {
        JSObject *p = (JSObject *)header;
        for (int i = 0; i < p->shape->prop_count; i++) {
            JSShapeProperty *entry = &get_shape_prop(p->shape)[i];
            if ((entry->flags & JS_PROP_TMASK) == JS_PROP_AUTOINIT && js_autoinit_get_id(&p->prop[i]) == JS_AUTOINIT_ID_PROP)
                JS_AutoInitProperty(ctx, p, entry->atom, &p->prop[i], entry);
        }
    }
}

static void stop_counting(JSValueConst value)
{
    if (JS_IsString(value))
        JS_REF_COUNT(JS_VALUE_GET_PTR(value)) = JS_UNCOUNTED;
}

static void make_uncounted(JSGCObjectHeader *header)
{
    if (JS_GC_TYPE(header) == JS_GC_OBJ_TYPE_JS_OBJECT) {
        JSObject *p = (JSObject *)header;
        if (p->class_id == JS_CLASS_BYTECODE_FUNCTION)
            p->u.func.code = p->u.func.function_bytecode->code;
        for (int i = 0; i < p->shape->prop_count; i++) {
            if (!(get_shape_prop(p->shape)[i].flags & JS_PROP_TMASK))
                stop_counting(p->prop[i].u.value);
        }
    } else if (JS_GC_TYPE(header) == JS_GC_OBJ_TYPE_FUNCTION_BYTECODE) {
        for (int i = 0; i < ((JSFunctionBytecode *)header)->cpool_count; i++)
            stop_counting(((JSFunctionBytecode *)header)->cpool[i]);
    } else if (JS_GC_TYPE(header) == JS_GC_OBJ_TYPE_VAR_REF && ((JSVarRef *)header)->is_detached) {
        stop_counting(((JSVarRef *)header)->value);
    } else {
        return;
    }
    JS_REF_COUNT(header) = JS_UNCOUNTED;
}

// Takes every object out of the cycle collector's sight, and has later blocks come from new chunks.
void JS_Seal(JSContext *ctx)
{
    JSRuntime *rt = ctx->rt;
    JSHeap *heap = &rt->heap;
    struct list_head *link, *next;

    JS_RunGC(rt);
    rt->malloc_gc_threshold = SIZE_MAX;
    list_for_each(link, &rt->gc_obj_list)
        finish_object(ctx, list_entry(link, JSGCObjectHeader, link));
    for (int c = 0; c < 128; c++)
        js_latin1_character(ctx, c);
    for (int i = 1; i < rt->atom_size; i++) {
        if (!atom_is_free(rt->atom_array[i]))
            JS_REF_COUNT(rt->atom_array[i]) = JS_UNCOUNTED;
    }
    rt->caches.uncached_accesses = UNCACHED_ACCESSES;
    make_room_in_tables(ctx);
    init_list_head(&heap->permanent_objects);
    list_for_each_safe(link, next, &rt->gc_obj_list) {
        JSGCObjectHeader *p = list_entry(link, JSGCObjectHeader, link);
        BLOCK_FLAGS(js_rc(p)) |= BLOCK_IS_PERMANENT;
        make_uncounted(p);
        list_del(link);
        list_add_tail(link, &heap->permanent_objects);
    }
    heap_forget_free_memory(heap);
    heap->chunks = NULL;
    heap->chunk_bytes = heap->unswept_free = 0;
    heap->outside_chunks = heap->permanent_bytes = rt->malloc_state.malloc_size;
    rt->malloc_gc_threshold = js_next_gc_threshold(rt);
}

void JS_SeedRandom(JSContext *ctx, uint64_t seed)
{
    ctx->random_state = seed ? seed : 1;
}
