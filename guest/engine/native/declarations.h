// What QuickJS's own code calls of our additions, which are defined at its end.

#include "code.h"

static int js_init_frames(JSRuntime *rt);
static void js_free_additions(JSRuntime *rt);
static bool js_prepare_function(JSValueConst function);
static int async_func_init(JSContext *ctx, JSAsyncFunctionState *s, JSValueConst function, JSValueConst this_val, int argc,
                           JSValueConst *argv);
static void async_func_free(JSRuntime *rt, JSAsyncFunctionState *s);
static JSValue async_func_resume(JSContext *ctx, JSAsyncFunctionState *s);
static void expose_variables(JSStackFrame *sf, const JSCode *code);
static JSContext *js_caller_realm(JSStackFrame *sf);

static inline void js_object_will_change(JSRuntime *rt, JSObject *p);
static inline void js_shape_forget(JSShape *sh);
static void js_unpin_shapes(JSRuntime *rt);
static JSObject *js_new_dense_array(JSContext *ctx, uint32_t count);
static JSValue js_new_literal(JSContext *ctx, int property_count);
static JSValue js_new_iterator_result(JSContext *ctx, JSValue value, bool is_done);
static JSValue js_latin1_character(JSContext *ctx, uint8_t c);

static JSScript *js_new_script(JSContext *ctx, const char *text, size_t length, const char *name, int first_line);
static JSScript *js_dup_script(JSScript *script);
static void js_free_script(JSRuntime *rt, JSScript *script);
static inline void js_note_line_comment(JSScript *script, const uint8_t *comment);
static JSPosition js_position_of(const JSCode *code, int32_t insn);

static JSValue own_data_property(JSObject *p, JSAtom name);
static int js_init_stack_traces(JSContext *ctx);
static int js_capture_stack(JSContext *ctx, JSValueConst target, JSValueConst above, int skipped);
static JSValue js_error_capture_stack_trace(JSContext *ctx, JSValueConst this_val, int argc, JSValueConst *argv);
static void keep_first_position(JSContext *ctx, JSObject *error, JSObject *record);
static void js_note_throw(JSContext *ctx, JSValueConst value);
static void js_throw_from(JSStackFrame *sf, JSValue value, bool is_rethrow);
static void js_locate_syntax_error(JSContext *ctx, JSScript *script, uint32_t offset, uint32_t end);

static const char *js_v8_wording(const char *format);
static bool js_is_unexpected_token_message(const char *format);
static JSValue js_throw_about(JSContext *ctx, const char *format, JSValueConst value);
static JSValue js_throw_about_key(JSContext *ctx, const char *format, JSValueConst value, JSAtom key);
static int js_refuse_change(JSContext *ctx, int flags, const char *format, JSValueConst object, JSAtom key);
static JSValue js_throw_not_a_function(JSContext *ctx, JSValueConst value);
static JSValue js_throw_bad_callee(JSContext *ctx, JSValueConst callee, bool is_new);
static JSValue js_throw_not_callable(JSStackFrame *caller, JSStackFrame *call);
static void js_throw_needs_new(JSStackFrame *sf);
static JSValue js_throw_not_iterable(JSContext *ctx, JSValueConst value, bool is_async);
static JSValue js_throw_not_destructurable(JSContext *ctx, JSValueConst value);
