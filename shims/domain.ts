// Domains ride on the asynchronous context, so whatever is scheduled inside one stays inside it.

import { AsyncLocalStorage } from "internal/async_hooks/storage";
import { defineHidden } from "internal/define";
import { ERR_UNHANDLED_ERROR, EventEmitter } from "internal/events/emitter";
import { process } from "internal/process/object";
import { interceptUncaught } from "internal/process/uncaught";

type Member = { domain?: Domain | null };

const entered = new AsyncLocalStorage<readonly Domain[]>({ defaultValue: [] });
const stack = (): readonly Domain[] => entered.getStore()!;

function tag(error: unknown, domain: Domain, details: object): unknown {
  if (Object(error) !== error) return error;
  defineHidden(error as object, { domain });
  return Object.assign(error as object, details);
}

/** The handler runs outside its domain, so what it throws goes to the next one out. */
function handleInDomain(error: unknown): boolean {
  const domain = stack().at(-1);
  if (!domain) return false;
  if (!stack().some((each) => each.listenerCount("error") > 0)) {
    entered.enterWith([]);
    return false;
  }
  tag(error, domain, { domainThrown: true });
  while (stack().at(-1) === domain) domain.exit();
  try {
    domain.emit("error", error);
  } catch (next) {
    if (!handleInDomain(next)) throw next;
  }
  entered.enterWith([]);
  return true;
}

let isInstalled = false;

/** Done when the first domain is made, so that other programs' emitters pay nothing. */
function install(): void {
  isInstalled = true;
  interceptUncaught(handleInDomain);
  Object.defineProperty(process, "domain", { get: () => stack().at(-1), enumerable: true, configurable: true });
  const statics = EventEmitter as unknown as { init: Function; usingDomains: boolean };
  const { init } = statics;
  statics.usingDomains = true;
  statics.init = function (this: Member, options: unknown): unknown {
    defineHidden(this, { domain: this instanceof Domain ? null : (stack().at(-1) ?? null) });
    return init.call(this, options);
  };

  const { emit } = EventEmitter.prototype;
  EventEmitter.prototype.emit = function (this: EventEmitter & Member, type, ...args): boolean {
    const { domain } = this;
    if (!domain || this === (process as EventEmitter)) return emit.call(this, type, ...args);
    if (type !== "error" || this.listenerCount(type) > 0)
      return domain.run(() => emit.call(this, type, ...args)) as boolean;
    const error = tag(args[0] || new ERR_UNHANDLED_ERROR(), domain, { domainEmitter: this, domainThrown: false });
    const outer = stack().slice(0, stack().findLastIndex((each) => each !== domain) + 1);
    entered.run(outer, () => domain.emit("error", error));
    return false;
  };
}

class Domain extends EventEmitter {
  members: Member[] = [];

  constructor() {
    if (!isInstalled) install();
    super();
  }

  enter(): void {
    entered.enterWith([...stack(), this]);
  }

  /** Also leaves the domains that were entered since. */
  exit(): void {
    const index = stack().lastIndexOf(this);
    if (index >= 0) entered.enterWith(stack().slice(0, index));
  }

  add(member: Member): void {
    if (member.domain === this) return;
    member.domain?.remove(member);
    for (let outer = (this as Member).domain; outer; outer = (outer as Member).domain) if (outer === member) return;
    defineHidden(member, { domain: this });
    this.members.push(member);
    const timer = member as { _onTimeout?: Function };
    if (timer._onTimeout) timer._onTimeout = this.bind(timer._onTimeout);
  }

  remove(member: Member): void {
    member.domain = null;
    this.members = this.members.filter((other) => other !== member);
  }

  /** If `action` throws, the domain stays entered, which is how the exception finds it. */
  run(action: Function, ...args: unknown[]): unknown {
    this.enter();
    const result: unknown = action.apply(this, args);
    this.exit();
    return result;
  }

  bind(callback: Function): Function {
    const run = (self: unknown, args: unknown[]): unknown => this.run(() => callback.apply(self, args));
    function runBound(this: unknown, ...args: unknown[]): unknown {
      return run(this, args);
    }
    defineHidden(runBound, { domain: this });
    return runBound;
  }

  intercept(callback: Function): Function {
    const bound = this.bind(callback);
    const fail = (error: Error): unknown =>
      this.emit("error", tag(error, this, { domainBound: callback, domainThrown: false }));
    return function runIntercepted(this: unknown, error: unknown, ...results: unknown[]): unknown {
      return error instanceof Error ? void fail(error) : bound.apply(this, results);
    };
  }
}

const create = (): Domain => new Domain();

export default {
  Domain,
  create,
  createDomain: create,
  get active(): Domain | null {
    return stack().at(-1) ?? null;
  },
  get _stack(): readonly Domain[] {
    return stack();
  },
};
