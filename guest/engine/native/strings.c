// Quick paths for strings.

#define MIN_GROWING_STRING 128

// Appends to a string that has no other owner, leaving room for more. Consumes both if it returns true.
static bool quick_string_append(JSContext *ctx, JSValue *left, JSValue right)
{
    JSString *s = JS_VALUE_GET_STRING(*left), *t = JS_VALUE_GET_STRING(right);
    if (JS_VALUE_GET_TAG(*left) != JS_TAG_STRING || JS_VALUE_GET_TAG(right) != JS_TAG_STRING || JS_REF_COUNT(s) != 1 ||
        s->len < MIN_GROWING_STRING || t->len > s->len || s->atom_type || s->kind != JS_STRING_KIND_NORMAL ||
        t->is_wide_char > s->is_wide_char || s->len + t->len > JS_STRING_LEN_MAX)
        return false;
    size_t bytes = sizeof(JSString) + ((s->len + t->len + 1) << s->is_wide_char);
    if (js_malloc_usable_size(ctx, s) < bytes) {
        s = js_realloc(ctx, s, bytes + bytes / 4);
#ifdef ENABLE_DUMPS
        s->link.prev->next = s->link.next->prev = &s->link;
#endif
    }
    if (s->is_wide_char) {
        copy_str16(str16(s) + s->len, t, 0, t->len);
    } else {
        memcpy(str8(s) + s->len, str8(t), t->len);
        str8(s)[s->len + t->len] = '\0';
    }
    s->len += t->len;
    s->hash = 0;
    js_free_string(ctx->rt, t);
    *left = JS_MKPTR(JS_TAG_STRING, s);
    return true;
}

static JSValue quick_change_case(JSContext *ctx, JSValueConst string, bool to_lower)
{
    JSString *s = JS_VALUE_GET_STRING(string);
    if (JS_VALUE_GET_TAG(string) != JS_TAG_STRING || s->is_wide_char)
        return JS_UNINITIALIZED;
    const uint8_t *from = str8(s), first = to_lower ? 'A' : 'a';
    uint8_t all_bits = 0, changes = 0;
    uint32_t length = s->len;
    for (uint32_t i = 0; i < length; i++) {
        all_bits |= from[i];
        changes |= (uint8_t)(from[i] - first) < 26;
    }
    if (all_bits >= 0x80)
        return JS_UNINITIALIZED;
    if (!changes)
        return js_dup(string);
    JSString *changed = js_alloc_string(ctx, length, false);
    uint8_t *restrict to = str8(changed);
    for (uint32_t i = 0; i < length; i++)
        to[i] = from[i] ^ ((uint8_t)(from[i] - first) < 26 ? 0x20 : 0);
    to[length] = '\0';
    return JS_MKPTR(JS_TAG_STRING, changed);
}
