// Where a value was thrown, for the source line that Node prints above an uncaught error.

static bool is_built_in(JSContext *ctx, const JSScript *script)
{
    JSString *name = ctx->rt->atom_array[script->name];
    return !__JS_AtomIsTaggedInt(script->name) && !name->is_wide_char && name->len > 5 && !memcmp(str8(name), "node:", 5);
}

// Notes that the innermost function with source throws `value` now.
static void js_note_throw(JSContext *ctx, JSValueConst value)
{
    JSTraces *traces = &ctx->rt->traces;
    JSStackFrame *sf = ctx->rt->current_stack_frame;
    while (sf && !(JS_GetFunctionBytecode(sf->cur_func) && sf->code->bytecode->script))
        sf = sf->prev_frame;
    // The shims catch and throw again on the way out, which says nothing of the cause.
    if (!sf || (value == traces->thrown && traces->thrown_in && is_built_in(ctx, sf->code->bytecode->script)))
        return;
    JSValue previous = traces->thrower;
    traces->thrown = value;
    traces->thrower = js_dup(JS_MKPTR(JS_TAG_FUNCTION_BYTECODE, sf->code->bytecode));
    traces->thrown_in = sf->insn - sf->code->insns + 1;
    JS_FreeValue(ctx, previous);
}

static no_inline void js_throw_from(JSStackFrame *sf, JSValue value, bool is_rethrow)
{
    if (!is_rethrow)
        js_note_throw(REALM(sf), value);
    JS_Throw(REALM(sf), value);
}

// Gives the pending SyntaxError its place, which is the bytes from `offset` to `end`.
static void js_locate_syntax_error(JSContext *ctx, JSScript *script, uint32_t offset, uint32_t end)
{
    JSValue error = ctx->rt->current_exception;
    if (script && JS_IsError(error)) {
        JSValue location = describe_location(ctx, script, offset, end);
        set_value(ctx, private_slot(ctx, JS_VALUE_GET_OBJ(error), &ctx->rt->traces.location_key, true), location);
    }
}

// A pair of the first function with source and its instruction, or undefined.
static JSValue first_position(JSContext *ctx, JSObject *record)
{
    for (JSValue *frame = record->u.array.u.values, *end = frame + record->u.array.count; frame < end; frame += RECORD_WIDTH) {
        if (JS_GetFunctionBytecode(frame[RECORD_FUNCTION]))
            return js_create_array(ctx, 2, (JSValue[]){ frame[RECORD_FUNCTION], frame[RECORD_INSN] });
    }
    return JS_UNDEFINED;
}

static void keep_first_position(JSContext *ctx, JSObject *error, JSObject *record)
{
    JSValue position = first_position(ctx, record);
    set_value(ctx, private_slot(ctx, error, &ctx->rt->traces.origin_key, true), position);
}

static JSValue locate_insn(JSContext *ctx, JSFunctionBytecode *b, int insn)
{
    uint32_t offset = js_position_of(b->code, insn).offset;
    return describe_location(ctx, b->script, offset, offset + 1);
}

static JSValue js_locate_throw(JSContext *ctx, JSValueConst value, bool is_rejection)
{
    JSTraces *traces = &ctx->rt->traces;
    JSObject *error = JS_IsError(value) ? JS_VALUE_GET_OBJ(value) : NULL;
    JSValue *kept = error ? private_slot(ctx, error, &traces->location_key, false) : NULL;
    if (kept)
        return js_dup(*kept);
    if (!is_rejection && value == traces->thrown && traces->thrown_in)
        return locate_insn(ctx, JS_VALUE_GET_PTR(traces->thrower), traces->thrown_in - 1);
    if (!error)
        return JS_UNDEFINED;
    if (is_stack_record(error->u.object_data))
        keep_first_position(ctx, error, JS_VALUE_GET_OBJ(error->u.object_data));
    kept = private_slot(ctx, error, &traces->origin_key, false);
    if (!kept || !JS_IsObject(*kept))
        return JS_UNDEFINED;
    JSValue *position = JS_VALUE_GET_OBJ(*kept)->u.array.u.values;
    return locate_insn(ctx, JS_GetFunctionBytecode(position[0]), JS_VALUE_GET_INT(position[1]));
}

static void js_free_traces(JSRuntime *rt)
{
    JSTraces *traces = &rt->traces;
    JS_FreeValueRT(rt, traces->formatter);
    JS_FreeValueRT(rt, traces->thrower);
    JS_FreeAtomRT(rt, traces->stack_key);
    JS_FreeAtomRT(rt, traces->location_key);
    JS_FreeAtomRT(rt, traces->origin_key);
    JS_FreeAtomRT(rt, traces->limit_name);
}
