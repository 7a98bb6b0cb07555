import promises from "dns/promises";
import {
  getDefaultResultOrder,
  HINTS,
  parseLookup,
  parseLookupService,
  runLookup,
  runLookupService,
  setDefaultResultOrder,
} from "internal/dns/lookup";
import { defaultMethods, ERROR_CODES, Resolver } from "internal/dns/resolver";
import { assertFunction } from "internal/validate";

function lookup(hostname: unknown, second?: unknown, third?: unknown): void {
  const [options, callback] = typeof second === "function" ? [undefined, second] : [second, third];
  const request = parseLookup(hostname, options);
  assertFunction(callback, "callback");
  runLookup(request, (error, found) => {
    if (error) callback(error);
    else if (request.all) callback(null, found);
    else callback(null, found[0].address, found[0].family);
  });
}

function lookupService(...args: unknown[]): void {
  const [address, port] = parseLookupService(args, ["address", "port", "callback"]);
  assertFunction(args[2], "callback");
  runLookupService(address, port, args[2]);
}

for (const call of [lookup, lookupService]) {
  const value = (...args: unknown[]): unknown => Reflect.apply(Reflect.get(promises, call.name), undefined, args);
  Object.defineProperty(call, Symbol.for("nodejs.util.promisify.custom"), { value });
}

export default {
  lookup,
  lookupService,
  Resolver,
  getDefaultResultOrder,
  setDefaultResultOrder,
  ...HINTS,
  ...ERROR_CODES,
  ...defaultMethods(Resolver),
  promises,
};
