// The types that our additions put inside QuickJS's own structures, and what they need of the host.

// Defined in Rust.
_Noreturn void js_host_out_of_memory(void);
void js_host_sleep(double milliseconds);
int js_host_utc_offset_seconds(int64_t epoch_seconds);

#define force_inline inline __attribute__((always_inline))

#define JS_SMALL_BLOCK_MAX 512

typedef struct JSHeap {
    void *free_blocks[JS_SMALL_BLOCK_MAX / 8 + 1]; // by size / 8
    uint8_t *next, *end;                           // the span that new blocks are cut from
    void *free_spans;
    struct JSChunk *chunks;
    size_t chunk_bytes;
    size_t outside_chunks; // bytes in use that are not in `chunks`: large and permanent blocks
    size_t unswept_free;   // free bytes that the last sweep could not join
    size_t permanent_bytes;
    size_t ceiling; // the bytes in use when the host last refused memory, or 0
    struct list_head permanent_objects;
} JSHeap;
