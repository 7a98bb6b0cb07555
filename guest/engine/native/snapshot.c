// What happens to the engine before a snapshot is taken, and after each start from it.

// Room for the names and shapes of a small program, so that it copies none of the tables.
#define SPARE_TABLE_ENTRIES 2048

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

// Takes every object out of the cycle collector's sight, and has later blocks come from new chunks.
void JS_Seal(JSContext *ctx)
{
    JSRuntime *rt = ctx->rt;
    JSHeap *heap = &rt->heap;
    struct list_head *link, *next;

    JS_RunGC(rt);
    make_room_in_tables(ctx);
    init_list_head(&heap->permanent_objects);
    list_for_each_safe(link, next, &rt->gc_obj_list) {
        JSGCObjectHeader *p = list_entry(link, JSGCObjectHeader, link);
        BLOCK_FLAGS(js_rc(p)) |= BLOCK_IS_PERMANENT;
        // The collector expects to have listed any of these whose count reaches zero while it runs.
        if (JS_GC_TYPE(p) == JS_GC_OBJ_TYPE_JS_OBJECT || JS_GC_TYPE(p) == JS_GC_OBJ_TYPE_FUNCTION_BYTECODE)
            JS_REF_COUNT(p)++;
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
