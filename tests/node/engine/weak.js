const registry = new FinalizationRegistry(() => {});
const [token, other] = [{}, {}];
const targets = [{}, {}, token];
for (const target of targets) registry.register(target, "held", token);
registry.register(other, "held", other);
new FinalizationRegistry(() => {}).register(other, "held", token);
console.log(registry.unregister(token), registry.unregister(token), registry.unregister(other));

// Each of these holds the other's token or key, and they go in one collection.
for (let i = 0; i < 1000; i++) {
  const [a, b, map] = [{}, {}, new WeakMap()];
  registry.register(a, i, b);
  registry.register(b, i, b);
  map.set(a, new WeakRef(a)).set(b, map);
}

const ref = new WeakRef({ id: 1 });
Promise.resolve().then(() => console.log(ref.deref().id));
