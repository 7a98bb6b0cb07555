/* Finding names among a module's exports. Icon and SDK packages have tens of thousands. */

#define FEW_EXPORTS 16

/* An index is an object that is only used for its hash table, from names to positions. */
static int js_index_find(JSValueConst index, JSAtom name)
{
    JSProperty *pr;
    return JS_IsObject(index) && find_own_property(&pr, JS_VALUE_GET_OBJ(index), name) ? JS_VALUE_GET_INT(pr->u.value) : -1;
}

static void js_index_add(JSContext *ctx, JSValue *index, JSAtom name, int position)
{
    if (!JS_IsObject(*index))
        *index = JS_NewObjectProto(ctx, JS_NULL);
    JS_DefinePropertyValue(ctx, *index, name, js_int32(position), JS_PROP_C_W_E);
}

static JSExportEntry *find_export_entry(JSContext *ctx, JSModuleDef *m, JSAtom name)
{
    int i;

    if (m->export_entries_count <= FEW_EXPORTS) {
        for (i = 0; i < m->export_entries_count; i++) {
            if (m->export_entries[i].export_name == name)
                return &m->export_entries[i];
        }
        return NULL;
    }
    for (; m->indexed_exports < m->export_entries_count; m->indexed_exports++)
        js_index_add(ctx, &m->export_index, m->export_entries[m->indexed_exports].export_name, m->indexed_exports);
    i = js_index_find(m->export_index, name);
    return i < 0 ? NULL : &m->export_entries[i];
}

/* Two `export *` can offer one name without a conflict, if both lead to the same thing. */
static bool js_same_binding(JSContext *ctx, JSModuleDef *m1, JSExportEntry *e1, JSModuleDef *m2, JSExportEntry *e2)
{
    if (e1->export_type != e2->export_type)
        return false;
    if (e1->export_type == JS_EXPORT_TYPE_LOCAL)
        return js_get_local_export_var_ref(ctx, m1, e1) == js_get_local_export_var_ref(ctx, m2, e2);
    return m1->req_module_entries[e1->u.req_module_idx].module == m2->req_module_entries[e2->u.req_module_idx].module;
}
