// The entry that `fetch` makes for each request.

import { exposeFields, kInternal, PerformanceEntry } from "internal/perf/entry";

/** The Fetch standard's "fetch timing info". */
export type TimingInfo = Record<string, number> & { finalConnectionTimingInfo?: Record<string, unknown> | null };

export interface ResourceDetails {
  url: string;
  initiatorType: string;
  cacheMode: string;
  responseStatus?: number;
  deliveryType?: string;
}

/** What the standard counts for a response's headers, whatever their real size. */
const HEADER_SIZE = 300;

export class PerformanceResourceTiming extends PerformanceEntry {}

function resourceFields(
  timing: TimingInfo,
  { initiatorType, cacheMode, responseStatus, deliveryType = "" }: Partial<ResourceDetails>,
) {
  const connection = timing.finalConnectionTimingInfo;
  return {
    initiatorType,
    nextHopProtocol: connection?.ALPNNegotiatedProtocol,
    workerStart: timing.finalServiceWorkerStartTime,
    redirectStart: timing.redirectStartTime,
    redirectEnd: timing.redirectEndTime,
    fetchStart: timing.postRedirectStartTime,
    domainLookupStart: connection?.domainLookupStartTime,
    domainLookupEnd: connection?.domainLookupEndTime,
    connectStart: connection?.connectionStartTime,
    connectEnd: connection?.connectionEndTime,
    secureConnectionStart: connection?.secureConnectionStartTime,
    requestStart: timing.finalNetworkRequestStartTime,
    responseStart: timing.finalNetworkResponseStartTime,
    responseEnd: timing.endTime,
    transferSize: cacheMode === "local" ? 0 : HEADER_SIZE + (cacheMode === "validated" ? 0 : timing.encodedBodySize),
    encodedBodySize: timing.encodedBodySize,
    decodedBodySize: timing.decodedBodySize,
    deliveryType,
    responseStatus,
  };
}

exposeFields(PerformanceResourceTiming, Object.keys(resourceFields({}, {})));

export function resourceEntry(timing: TimingInfo, details: ResourceDetails): PerformanceResourceTiming {
  const { startTime, endTime } = timing;
  const fields = { name: details.url, entryType: "resource", startTime, duration: endTime - startTime };
  return new PerformanceResourceTiming(kInternal, { ...fields, ...resourceFields(timing, details) });
}
