import { defineGlobals } from "internal/define";
import { structuredClone } from "internal/serializer/message";
import { URLPattern } from "internal/url/pattern";
import { URLSearchParams } from "internal/url/search_params";
import { URL } from "internal/url/url";
import { AbortController, AbortSignal } from "internal/web/abort";
import { Blob, File } from "internal/web/blob";
import { DOMException } from "internal/web/dom_exception";
import { CustomEvent, Event, MessageEvent } from "internal/web/event";
import { EventTarget } from "internal/web/event_target";

defineGlobals({
  URL,
  URLPattern,
  URLSearchParams,
  DOMException,
  AbortController,
  AbortSignal,
  Event,
  EventTarget,
  CustomEvent,
  MessageEvent,
  Blob,
  File,
});
Object.assign(globalThis, { structuredClone });
