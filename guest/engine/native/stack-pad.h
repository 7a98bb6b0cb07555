// A guest sees its shadow stack, but not the host's native stack, where a trap would end it. So every
// recursive function takes at least a quarter as much of the first as it does of the second, and one
// limit on the shadow stack guards both. A pad is never written, so it dirties no page.
#define JS_STACK_PAD(bytes) \
    __extension__({ char pad[bytes]; __asm__ volatile("" : : "r"(pad)); (uintptr_t)pad; })
