export interface HeapItem {
  /** Orders the heap; `sequence` breaks ties. */
  due: number;
  sequence: number;
  /** Where the heap holds it, or -1. */
  position: number;
}

const precedes = (a: HeapItem, b: HeapItem): boolean => a.due < b.due || (a.due === b.due && a.sequence < b.sequence);

/** A binary heap whose items can be moved or removed from anywhere. */
export class Heap<T extends HeapItem> {
  readonly items: T[] = [];

  /** Adds `item`, or moves it after its keys have changed. */
  place(item: T): void {
    const { items } = this;
    let at = item.position < 0 ? items.length : item.position;
    for (let parent; at > 0 && precedes(item, items[(parent = (at - 1) >> 1)]); at = parent) {
      (items[at] = items[parent]).position = at;
    }
    for (let child; (child = 2 * at + 1) < items.length; at = child) {
      if (child + 1 < items.length && precedes(items[child + 1], items[child])) child++;
      if (!precedes(items[child], item)) break;
      (items[at] = items[child]).position = at;
    }
    (items[at] = item).position = at;
  }

  remove(item: T): void {
    const at = item.position;
    if (at < 0) return;
    item.position = -1;
    const filler = this.items.pop()!;
    if (filler === item) return;
    filler.position = at;
    this.place(filler);
  }
}
