// A merge sort that uses the runs already in its input. Below 64 elements it asks the comparator what
// V8 asks, in the same order, so that even one that is inconsistent gives the same result.

#define MIN_MERGED_RUN 64

typedef struct Sorter {
    int (*compare)(const void *, const void *, void *);
    void *state;
    ValueSlot *spare;
} Sorter;

static bool goes_before(const Sorter *sorter, ValueSlot *later, ValueSlot *earlier)
{
    return sorter->compare(later, earlier, sorter->state) < 0;
}

// Returns how many of the first slots are in order, after turning them round if they descend.
static size_t find_run(const Sorter *sorter, ValueSlot *slots, size_t count)
{
    if (count < 2)
        return count;
    bool descends = goes_before(sorter, slots + 1, slots);
    size_t length = 2;
    while (length < count && goes_before(sorter, slots + length, slots + length - 1) == descends)
        length++;
    for (size_t i = 0; descends && i < length / 2; i++) {
        ValueSlot swapped = slots[i];
        slots[i] = slots[length - 1 - i];
        slots[length - 1 - i] = swapped;
    }
    return length;
}

static void insert_rest(const Sorter *sorter, ValueSlot *slots, size_t sorted, size_t count)
{
    for (; sorted < count; sorted++) {
        size_t low = 0, high = sorted;
        while (low < high) {
            size_t middle = low + (high - low) / 2;
            if (goes_before(sorter, slots + sorted, slots + middle))
                high = middle;
            else
                low = middle + 1;
        }
        ValueSlot inserted = slots[sorted];
        for (size_t i = sorted; i > low; i--)
            slots[i] = slots[i - 1];
        slots[low] = inserted;
    }
}

static void merge_halves(const Sorter *sorter, ValueSlot *slots, size_t half, size_t count)
{
    ValueSlot *left = sorter->spare, *left_end = left + half, *right = slots + half, *end = slots + count;
    if (!goes_before(sorter, right, right - 1))
        return;
    memcpy(left, slots, half * sizeof(ValueSlot));
    while (left < left_end && right < end)
        *slots++ = goes_before(sorter, right, left) ? *right++ : *left++;
    while (left < left_end)
        *slots++ = *left++;
}

// The first `sorted` slots are known to be in order.
static void sort_slots(const Sorter *sorter, ValueSlot *slots, size_t sorted, size_t count)
{
    size_t half = count / 2;
    if (sorted >= count)
        return;
    if (count < MIN_MERGED_RUN) {
        insert_rest(sorter, slots, sorted, count);
        return;
    }
    sort_slots(sorter, slots, sorted, half);
    sort_slots(sorter, slots + half, sorted > half ? sorted - half : find_run(sorter, slots + half, count - half), count - half);
    merge_halves(sorter, slots, half, count);
}

static void js_sort_slots(JSContext *ctx, void *slots, size_t count, int (*compare)(const void *, const void *, void *), void *state)
{
    Sorter sorter = { compare, state, count < MIN_MERGED_RUN ? NULL : js_malloc(ctx, count / 2 * sizeof(ValueSlot)) };
    JS_STACK_PAD(256);
    sort_slots(&sorter, slots, find_run(&sorter, slots, count), count);
    js_free(ctx, sorter.spare);
}
