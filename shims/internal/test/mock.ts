// `mock.fn`, `mock.method` and `mock.property`.

import { ERR_INVALID_ARG_TYPE, ERR_INVALID_ARG_VALUE } from "internal/errors";
import { getOption } from "internal/options";
import { placeOfCaller } from "internal/test/call";
import { mockModule } from "internal/test/mock_module";
import { MockTimers } from "internal/test/mock_timers";
import { assertBoolean, assertFunction, assertInteger, assertObject } from "internal/validate";

interface Call {
  arguments: unknown[];
  error: unknown;
  result: unknown;
  stack: Error;
  target: unknown;
  this: unknown;
}

/** The uses of a mock so far, and what particular later ones shall get. */
class History<Use, Override> {
  uses: Use[] = [];
  overrides = new Map<number, Override>();

  override(value: Override, index: unknown, name: string): void {
    const at = index ?? this.uses.length;
    assertInteger(at, name, this.uses.length);
    this.overrides.set(at, value);
  }

  next(usual: Override): Override {
    const at = this.uses.length;
    const value = this.overrides.has(at) ? this.overrides.get(at)! : usual;
    this.overrides.delete(at);
    return value;
  }
}

class MockFunctionContext {
  #history = new History<Call, Function>();
  #implementation: Function;
  #original: Function;
  #times: number;
  #undo: (() => void) | undefined;

  constructor(original: Function, implementation: Function, times: number, undo?: () => void) {
    this.#original = original;
    this.#implementation = implementation;
    this.#times = times;
    this.#undo = undo;
  }

  static proxyOf(context: MockFunctionContext): Function {
    return new Proxy(context.#original, {
      apply: (_target, self, args) => context.#record(args, self, undefined, (body) => Reflect.apply(body, self, args)),
      construct: (target, args, newTarget) =>
        context.#record(args, undefined, target, (body) => Reflect.construct(body, args, newTarget)) as object,
      get: (target, key, receiver) => (key === "mock" ? context : Reflect.get(target, key, receiver)),
    });
  }

  #record(args: unknown[], self: unknown, target: unknown, invoke: (body: Function) => unknown): unknown {
    const body = this.#history.next(this.#implementation);
    if (this.#history.uses.length + 1 === this.#times) this.restore();
    let [result, error]: unknown[] = [];
    try {
      return (result = invoke(body));
    } catch (thrown) {
      throw (error = thrown);
    } finally {
      const call = {
        __proto__: null,
        arguments: args,
        error,
        result,
        stack: new Error(),
        target,
        this: target ? result : self,
      };
      this.#history.uses.push(call);
    }
  }

  get calls(): Call[] {
    return this.#history.uses.slice();
  }

  callCount(): number {
    return this.#history.uses.length;
  }

  resetCalls(): void {
    this.#history.uses = [];
  }

  mockImplementation(implementation: unknown): void {
    assertFunction(implementation, "implementation");
    this.#implementation = implementation;
  }

  mockImplementationOnce(implementation: unknown, onCall?: unknown): void {
    assertFunction(implementation, "implementation");
    this.#history.override(implementation, onCall, "onCall");
  }

  restore(): void {
    if (this.#undo) this.#undo();
    else this.#implementation = this.#original;
  }
}

class MockPropertyContext {
  #history = new History<{ type: "get" | "set"; value: unknown; stack: Error }, unknown>();
  #value: unknown;
  #assertWritable: () => void;
  restore: () => void;

  constructor(object: object, name: PropertyKey, given: unknown[]) {
    const descriptor = Object.getOwnPropertyDescriptor(object, name);
    if (!descriptor) throw new ERR_INVALID_ARG_VALUE("propertyName", name, "is not a property of the object");
    this.#value = given.length > 0 ? given[0] : Reflect.get(object, name);
    this.#assertWritable = () => {
      if (!descriptor.writable) throw new ERR_INVALID_ARG_VALUE("propertyName", name, "cannot be set");
    };
    this.restore = () => void Object.defineProperty(object, name, descriptor);
    Object.defineProperty(object, name, {
      get: () => this.#access("get", this.#value),
      set: this.mockImplementation.bind(this),
    });
  }

  #access(type: "get" | "set", usual: unknown): unknown {
    const value = this.#history.next(usual);
    this.#history.uses.push({ type, value, stack: new Error() });
    return value;
  }

  get accesses(): object[] {
    return this.#history.uses.slice();
  }

  accessCount(): number {
    return this.#history.uses.length;
  }

  resetAccesses(): void {
    this.#history.uses = [];
  }

  mockImplementation(value: unknown): void {
    this.#assertWritable();
    this.#value = this.#access("set", value);
  }

  mockImplementationOnce(value: unknown, onAccess?: unknown): void {
    this.#history.override(value, onAccess, "onAccess");
  }
}

function timesOf({ times = Infinity }: Record<string, unknown>): number {
  if (times !== Infinity) assertInteger(times, "options.times", 1);
  return times;
}

function assertKey(value: unknown, name: string): asserts value is string | symbol {
  if (typeof value !== "string" && typeof value !== "symbol")
    throw new ERR_INVALID_ARG_TYPE(name, ["string", "symbol"], value);
}

/** Of `[implementation][, options]`. */
function splitRest([first, second = {}]: unknown[]): [implementation: unknown, options: Record<string, unknown>] {
  const [implementation, options] = typeof first === "object" && first !== null ? [undefined, first] : [first, second];
  if (implementation !== undefined) assertFunction(implementation, "implementation");
  assertObject(options, "options");
  return [implementation, options];
}

function findDescriptor(object: object | null, name: PropertyKey): PropertyDescriptor | undefined {
  return object
    ? (Object.getOwnPropertyDescriptor(object, name) ?? findDescriptor(Object.getPrototypeOf(object), name))
    : undefined;
}

export class MockTracker {
  #mocks: { restore(): void }[] = [];
  #timers: MockTimers | undefined;

  get timers(): MockTimers {
    return (this.#timers ??= new MockTimers());
  }

  #track<T extends { restore(): void }>(mock: T): T {
    this.#mocks.push(mock);
    return mock;
  }

  fn(...args: unknown[]): Function {
    const isOptionsFirst = typeof args[0] === "object" && args[0] !== null;
    const original = (isOptionsFirst ? undefined : args.shift()) ?? function () {};
    assertFunction(original, "original");
    const [implementation = original, options] = splitRest(args);
    return MockFunctionContext.proxyOf(
      this.#track(new MockFunctionContext(original, implementation as Function, timesOf(options))),
    );
  }

  method(object: unknown, name: unknown, ...rest: unknown[]): Function {
    assertKey(name, "methodName");
    if (typeof object !== "function") assertObject(object, "object");
    const [implementation, options] = splitRest(rest);
    const { getter = false, setter = false } = options;
    assertBoolean(getter, "options.getter");
    assertBoolean(setter, "options.setter");
    if (getter && setter)
      throw new ERR_INVALID_ARG_VALUE("options.setter", setter, "cannot be used with 'options.getter'");
    const times = timesOf(options);
    const part = getter ? "get" : setter ? "set" : "value";
    const descriptor = findDescriptor(object, name);
    const original: unknown = descriptor?.[part];
    if (typeof original !== "function") throw new ERR_INVALID_ARG_VALUE("methodName", original, "must be a method");
    const undo = (): void => void Object.defineProperty(object, name, descriptor!);
    const context = new MockFunctionContext(original, (implementation ?? original) as Function, times, undo);
    const proxy = MockFunctionContext.proxyOf(context);
    Object.defineProperty(object, name, { ...descriptor, [part]: proxy });
    this.#track(context);
    return proxy;
  }

  #accessor(kind: "getter" | "setter", object: unknown, name: unknown, rest: unknown[]): Function {
    const [implementation, options] = splitRest(rest);
    if (options[kind] === false) throw new ERR_INVALID_ARG_VALUE(`options.${kind}`, false, "cannot be false");
    return this.method(object, name, implementation, { ...options, [kind]: true });
  }

  getter(object: unknown, name: unknown, ...rest: unknown[]): Function {
    return this.#accessor("getter", object, name, rest);
  }

  setter(object: unknown, name: unknown, ...rest: unknown[]): Function {
    return this.#accessor("setter", object, name, rest);
  }

  property(object: unknown, name: unknown, ...value: unknown[]): object {
    assertObject(object, "object");
    assertKey(name, "propertyName");
    const context = this.#track(new MockPropertyContext(object, name, value));
    return new Proxy(object, { get: (target, key) => (key === "mock" ? context : Reflect.get(target, key)) });
  }

  /** As in Node, it exists only with its flag. */
  get module(): ((specifier: unknown, options?: unknown) => object) | undefined {
    const module = (specifier: unknown, options?: unknown): object =>
      this.#track(mockModule(specifier, options, placeOfCaller(module).file));
    return getOption("--experimental-test-module-mocks") ? module : undefined;
  }

  /** The newest first, so that a method that was mocked twice gets its original back. */
  restoreAll(): void {
    for (const mock of this.#mocks.toReversed()) mock.restore();
  }

  reset(): void {
    this.restoreAll();
    this.#timers?.reset();
    this.#mocks = [];
  }
}
