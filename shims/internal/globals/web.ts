import { defineGlobals } from "internal/define";
import { URLSearchParams } from "internal/url/search_params";
import { URL } from "internal/url/url";
import { AbortController, AbortSignal } from "internal/web/abort";
import { DOMException } from "internal/web/dom_exception";
import { CustomEvent, Event, MessageEvent } from "internal/web/event";
import { EventTarget } from "internal/web/event_target";

defineGlobals({ URL, URLSearchParams, DOMException, AbortController, AbortSignal, Event, EventTarget, CustomEvent, MessageEvent });
