import { AsyncResource } from "internal/async_hooks/resource";
import { type EmitterOptions, EventEmitter, type EventName } from "internal/events/emitter";
import { assertString } from "internal/validate";

type Options = EmitterOptions & { name?: string; triggerAsyncId?: number; requireManualDestroy?: boolean };

class EventEmitterReferencingAsyncResource extends AsyncResource {
  #emitter: EventEmitter;

  constructor(emitter: EventEmitter, type: string, options?: Options) {
    super(type, options);
    this.#emitter = emitter;
  }

  get eventEmitter(): EventEmitter {
    return this.#emitter;
  }
}

/** An emitter whose listeners run in the asynchronous context that it was made in. */
export class EventEmitterAsyncResource extends EventEmitter {
  #resource: AsyncResource;

  constructor(given: string | Options | undefined = undefined) {
    const options = typeof given === "string" ? { name: given } : given;
    if (new.target === EventEmitterAsyncResource) assertString(options?.name, "options.name");
    super(options);
    this.#resource = new EventEmitterReferencingAsyncResource(this, options?.name || new.target.name, options);
  }

  override emit(type: EventName, ...args: unknown[]): boolean {
    return this.#resource.runInAsyncScope(super.emit, this, type, ...args) as boolean;
  }

  emitDestroy(): void {
    this.#resource.emitDestroy();
  }

  get asyncId(): number {
    return this.#resource.asyncId();
  }

  get triggerAsyncId(): number {
    return this.#resource.triggerAsyncId();
  }

  get asyncResource(): AsyncResource {
    return this.#resource;
  }
}
