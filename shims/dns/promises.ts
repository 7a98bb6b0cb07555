import {
  getDefaultResultOrder,
  parseLookup,
  parseLookupService,
  runLookup,
  runLookupService,
  setDefaultResultOrder,
} from "internal/dns/lookup";
import { defaultMethods, ERROR_CODES, PromisesResolver } from "internal/dns/resolver";

function lookup(hostname: unknown, options?: unknown): Promise<unknown> {
  const request = parseLookup(hostname, options);
  return new Promise((resolve, reject) => {
    runLookup(request, (error, found) => (error ? reject(error) : resolve(request.all ? found : found[0])));
  });
}

function lookupService(...args: unknown[]): Promise<unknown> {
  const [address, port] = parseLookupService(args, ["address", "port"]);
  return new Promise((resolve, reject) => {
    runLookupService(address, port, (error, hostname, service) =>
      error ? reject(error) : resolve({ hostname, service }),
    );
  });
}

export default {
  lookup,
  lookupService,
  Resolver: PromisesResolver,
  getDefaultResultOrder,
  setDefaultResultOrder,
  ...ERROR_CODES,
  ...defaultMethods(PromisesResolver),
};
