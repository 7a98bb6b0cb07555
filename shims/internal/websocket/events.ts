import { shapeAsWebInterface } from "internal/define";
import { Event, type EventInit } from "internal/web/event";

export class CloseEvent extends Event {
  readonly #wasClean: boolean;
  readonly #code: number;
  readonly #reason: string;

  constructor(type: string, init: EventInit & { wasClean?: unknown; code?: unknown; reason?: unknown } = {}) {
    super(type, init);
    this.#wasClean = Boolean(init.wasClean);
    this.#code = Number(init.code ?? 0) & 0xffff;
    this.#reason = `${init.reason ?? ""}`;
  }

  get wasClean(): boolean {
    return this.#wasClean;
  }

  get code(): number {
    return this.#code;
  }

  get reason(): string {
    return this.#reason;
  }
}

export class ErrorEvent extends Event {
  readonly #error: Error;

  constructor(error: Error) {
    super("error");
    this.#error = error;
  }

  get error(): Error {
    return this.#error;
  }

  get message(): string {
    return this.#error.message;
  }
}

shapeAsWebInterface(CloseEvent);
shapeAsWebInterface(ErrorEvent);
