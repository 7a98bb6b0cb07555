// The lowering's picture of the bytecode's stack, and how it writes instructions.
//
// Pushing a variable or a constant writes no instruction. It is noted, and whatever consumes it names
// it directly. It is copied to its temporary ("filled") only if it might change first, or at a jump.

#define MAX_UNFILLED 16 // the bits of JSSite.unfilled

typedef struct Entry {
    enum { FILLED, BORROWED, CONSTANT, CAPTURE } kind : 8;
    bool is_volatile; // other functions can change it
    uint16_t slot;    // for CAPTURE, the index
    union {
        JSValue constant;
        const Step *read_by;
    };
} Entry;

typedef struct Fixup {
    enum { FIX_NEAR, FIX_WIDE, FIX_CASE, FIX_CATCH } kind;
    uint32_t at, from; // the word to patch, and the instruction that distances start at
    const Step *target;
} Fixup;

typedef struct Lowering {
    JSContext *ctx;
    JSFunctionBytecode *b;
    Step *steps, *step;
    int first_temporary;
    int this_variable; // lives in the frame's header; -1 if none
    bool has_eval;
    bool is_far; // conditional jumps may need more than 16 bits
    bool needs_argv;
    int depth;
    Entry stack[MAX_UNFILLED];
    uint32_t literals[MAX_UNFILLED]; // 1 + the I_OBJECT that last filled each temporary
    JSAtom methods[MAX_UNFILLED];    // the name of the last method that each held
    JSInsn *insns;
    int insn_count, insn_room;
    JSSite *sites;
    int site_count, site_room;
    Fixup *fixups;
    int fixup_count, fixup_room;
    uint32_t *starts; // of the instructions
    int start_count, start_room;
} Lowering;

#define APPEND(L, array, kind, count)                                                                     \
    (js_resize_array((L)->ctx, (void **)&(L)->array, sizeof(*(L)->array), &(L)->kind##_room,               \
                     (L)->kind##_count + (count)),                                                        \
     (L)->kind##_count += (count), &(L)->array[(L)->kind##_count - (count)])

static int temporary(const Lowering *L, int level)
{
    return L->first_temporary + level;
}

static Entry entry_at(const Lowering *L, int level)
{
    if (level < MAX_UNFILLED && L->stack[level].kind != FILLED)
        return L->stack[level];
    return (Entry){ .kind = FILLED, .slot = temporary(L, level) };
}

// The result is valid until the next instruction is written.
static JSInsn *put_insn(Lowering *L, int op, int flags, int a, int b, int c, int extra_words)
{
    *APPEND(L, starts, start, 1) = L->insn_count;
    JSInsn *insn = APPEND(L, insns, insn, 1 + extra_words);
    *insn = (JSInsn){ .op = op, .flags = flags, .a = a, .b = b, .c = c };
    for (int i = 1; i <= extra_words; i++)
        insn[i].constant = 0;
    return insn;
}

// Says that the next instruction can throw.
static void put_site(Lowering *L, const Step *step)
{
    unsigned unfilled = 0;
    for (int level = 0; level < L->depth && level < MAX_UNFILLED; level++)
        unfilled |= (L->stack[level].kind != FILLED) << level;
    *APPEND(L, sites, site, 1) = (JSSite){ L->insn_count, step->offset, L->depth, unfilled };
}

static void put_fixup(Lowering *L, int kind, const JSInsn *at, const JSInsn *from, const Step *target)
{
    *APPEND(L, fixups, fixup, 1) = (Fixup){ kind, at - L->insns, from - L->insns, target };
}

// Copies what is not yet filled to `slot`.
static void put_load(Lowering *L, Entry entry, int slot, int flags)
{
    if (entry.kind == CONSTANT) {
        put_insn(L, I_CONSTANT, flags, slot, 0, 0, 1)[1].constant = entry.constant;
    } else if (entry.kind == CAPTURE) {
        if (entry.read_by->is_checked)
            put_site(L, entry.read_by);
        put_insn(L, I_GET_CAPTURE, flags | (entry.read_by->is_checked ? CHECKS : 0), slot, entry.slot, 0, 0);
    } else {
        put_insn(L, flags & OWNS_A ? I_STORE : I_COPY, 0, slot, entry.slot, 0, 0);
    }
}

static void fill(Lowering *L, int level)
{
    if (level < MAX_UNFILLED && L->stack[level].kind != FILLED) {
        put_load(L, L->stack[level], temporary(L, level), 0);
        L->stack[level] = (Entry){ FILLED };
    }
}

static void fill_below(Lowering *L, int depth)
{
    for (int level = 0; level < depth && level < MAX_UNFILLED; level++)
        fill(L, level);
}

static void fill_volatile_below(Lowering *L, int depth)
{
    for (int level = 0; level < depth && level < MAX_UNFILLED; level++) {
        if (L->stack[level].is_volatile)
            fill(L, level);
    }
}

static bool is_borrowed_at(const Lowering *L, int level, int slot)
{
    return L->stack[level].kind == BORROWED && L->stack[level].slot == slot;
}

static void push_entry(Lowering *L, Entry entry)
{
    if (L->depth < MAX_UNFILLED)
        L->stack[L->depth] = entry;
    else if (entry.kind != FILLED)
        put_load(L, entry, temporary(L, L->depth), 0);
    L->depth++;
}

static void push_filled(Lowering *L)
{
    push_entry(L, (Entry){ FILLED });
}

static void push_constant(Lowering *L, JSValue constant)
{
    push_entry(L, (Entry){ .kind = CONSTANT, .constant = constant });
}

static void push_copy_of(Lowering *L, int level)
{
    Entry entry = entry_at(L, level);
    if (entry.kind == CAPTURE) {
        fill_volatile_below(L, level + 1);
        entry = entry_at(L, level);
    }
    if (entry.kind == FILLED)
        entry.kind = BORROWED;
    push_entry(L, entry);
}

static int variable_slot(const Lowering *L, int variable)
{
    return variable == L->this_variable ? THIS_SLOT : FIRST_SLOT + variable;
}

static void push_variable(Lowering *L, int variable)
{
    bool is_volatile = L->has_eval || L->b->vardefs[variable].is_captured;
    push_entry(L, (Entry){ BORROWED, is_volatile, variable_slot(L, variable) });
}

static void reset_stack(Lowering *L, int depth)
{
    for (int level = 0; level < depth && level < MAX_UNFILLED; level++)
        L->stack[level] = (Entry){ FILLED };
    L->depth = depth;
}

// Pops `count` operands into `operands`, each in a slot, except that the last may stay a constant.
static void pop_operands(Lowering *L, int count, Entry *operands, bool allows_constant)
{
    int base = L->depth - count;
    fill_volatile_below(L, base);
    for (int i = 0; i < count; i++) {
        int kind = entry_at(L, base + i).kind;
        if (kind == CAPTURE || (kind == CONSTANT && !(allows_constant && i == count - 1)))
            fill(L, base + i);
        operands[i] = entry_at(L, base + i);
    }
    L->depth = base;
}

static int owned(Entry operand, int flag)
{
    return operand.kind == FILLED ? flag : 0;
}

// The step `distance` ahead, if it is `op` and nothing jumps there.
static Step *peek(const Lowering *L, int distance, int op)
{
    Step *step = L->step + distance;
    return step->op == op && !step->is_target ? step : NULL;
}

// Gives `insn`, the last one written, a place for its result: the variable that the next steps would
// move it to, or else a temporary.
static void place_result(Lowering *L, JSInsn *insn)
{
    bool is_duplicated = peek(L, 1, OP_dup) && peek(L, 2, OP_put_loc);
    Step *store = is_duplicated ? L->step + 2 : peek(L, 1, OP_put_loc) ?: peek(L, 1, OP_set_loc);
    bool is_direct = store && !store->is_checked && L->depth < MAX_UNFILLED;
    for (int level = 0; is_direct && level < L->depth; level++)
        is_direct = !is_borrowed_at(L, level, variable_slot(L, store->operand));
    if (!is_direct) {
        insn->a = temporary(L, L->depth);
        push_filled(L);
        return;
    }
    insn->a = variable_slot(L, store->operand);
    insn->flags |= OWNS_A;
    L->step = store;
    if (is_duplicated || store->op == OP_set_loc)
        push_variable(L, store->operand);
}

static void put_jump(Lowering *L, const Step *target)
{
    bool is_backward = target <= L->step;
    if (is_backward)
        put_site(L, L->step);
    JSInsn *insn = put_insn(L, is_backward ? I_LOOP : I_JUMP, 0, 0, 0, 0, 0);
    put_fixup(L, FIX_WIDE, insn, insn, target);
}

// Aims `test`, the last instruction written.
static void aim_test(Lowering *L, JSInsn *test, bool jumps_if_true, const Step *target)
{
    bool is_near = target > L->step && !L->is_far;
    test->flags |= jumps_if_true == is_near ? JUMPS_IF_TRUE : 0;
    if (is_near) {
        put_fixup(L, FIX_NEAR, test, test, target);
    } else {
        test->a = L->insns + L->insn_count + 1 - test;
        put_jump(L, target);
    }
}

static void fuse_pairs(Lowering *L)
{
    for (int i = 0; i + 1 < L->start_count; i++) {
        JSInsn *first = &L->insns[L->starts[i]], *second = &L->insns[L->starts[i + 1]];
        if (first->op == I_INC_LOOP)
            second += second->wide;
        switch (first->op << 8 | second->op) {
#define FUSE(a, b) case I_##a << 8 | I_##b: first->op = I_##a##_THEN_##b; break;
        FUSED_PAIRS(FUSE)
#undef FUSE
        }
    }
}

// Returns false if a conditional jump is out of range.
static bool apply_fixups(Lowering *L)
{
    for (const Fixup *fixup = L->fixups; fixup < L->fixups + L->fixup_count; fixup++) {
        JSInsn *at = &L->insns[fixup->at];
        int32_t distance = fixup->target->insn - fixup->from;
        switch (fixup->kind) {
        case FIX_NEAR:
            if (distance > UINT16_MAX)
                return false;
            at->a = distance;
            break;
        case FIX_WIDE: at->wide = distance; break;
        case FIX_CASE: ((JSSwitchCase *)at)->distance = distance; break;
        case FIX_CATCH: at->constant = JS_NewCatchOffset(L->ctx, fixup->target->insn); break;
        }
    }
    return true;
}
