import { type CodedError, defineError } from "internal/errors";

type Entry = readonly [Base: ErrorConstructor, message: string];

/** `%s` takes the next argument. */
const ERRORS = {
  ALTSVC_INVALID_ORIGIN: [TypeError, "HTTP/2 ALTSVC frames require a valid origin"],
  ALTSVC_LENGTH: [TypeError, "HTTP/2 ALTSVC frames are limited to 16382 bytes"],
  CONNECT_AUTHORITY: [Error, ":authority header is required for CONNECT requests"],
  CONNECT_PATH: [Error, "The :path header is forbidden for CONNECT requests"],
  CONNECT_SCHEME: [Error, "The :scheme header is forbidden for CONNECT requests"],
  ERROR: [Error, "%s"],
  GOAWAY_SESSION: [Error, "New streams cannot be created after receiving a GOAWAY"],
  HEADERS_AFTER_RESPOND: [Error, "Cannot specify additional headers after response initiated"],
  HEADERS_SENT: [Error, "Response has already been initiated."],
  HEADER_SINGLE_VALUE: [TypeError, 'Header field "%s" must only have a single value'],
  INFO_STATUS_NOT_ALLOWED: [RangeError, "Informational status codes cannot be used"],
  INVALID_CONNECTION_HEADERS: [TypeError, 'HTTP/1 Connection specific headers are forbidden: "%s"'],
  INVALID_HEADER_VALUE: [TypeError, 'Invalid value "%s" for header "%s"'],
  INVALID_INFO_STATUS: [RangeError, "Invalid informational status code: %s"],
  INVALID_ORIGIN: [TypeError, "HTTP/2 ORIGIN frames require a valid origin"],
  INVALID_PACKED_SETTINGS_LENGTH: [RangeError, "Packed settings length must be a multiple of six"],
  INVALID_PSEUDOHEADER: [TypeError, '"%s" is an invalid pseudoheader or is used incorrectly'],
  INVALID_SESSION: [Error, "The session has been destroyed"],
  INVALID_STREAM: [Error, "The stream has been destroyed"],
  MAX_PENDING_SETTINGS_ACK: [Error, "Maximum number of pending settings acknowledgements"],
  NESTED_PUSH: [Error, "A push stream cannot initiate another push stream."],
  NO_SOCKET_MANIPULATION: [Error, "HTTP/2 sockets should not be directly manipulated (e.g. read and written)"],
  ORIGIN_LENGTH: [TypeError, "HTTP/2 ORIGIN frames are limited to 16382 bytes"],
  OUT_OF_STREAMS: [Error, "No stream ID is available because maximum stream ID has been reached"],
  PAYLOAD_FORBIDDEN: [Error, "Responses with %s status must not have a payload"],
  PING_CANCEL: [Error, "HTTP2 ping cancelled"],
  PING_LENGTH: [RangeError, "HTTP2 ping payload must be 8 bytes"],
  PSEUDOHEADER_NOT_ALLOWED: [TypeError, "Cannot set HTTP/2 pseudo-headers"],
  PUSH_DISABLED: [Error, "HTTP/2 client has disabled push streams"],
  SEND_FILE: [Error, "Directories cannot be sent"],
  SESSION_ERROR: [Error, "Session closed with error code %s"],
  SOCKET_UNBOUND: [Error, "The socket has been disconnected from the Http2Session"],
  STATUS_101: [Error, "HTTP status code 101 (Switching Protocols) is forbidden in HTTP/2"],
  STATUS_INVALID: [RangeError, "Invalid status code: %s"],
  STREAM_CANCEL: [Error, "The pending stream has been canceled%s"],
  STREAM_ERROR: [Error, "Stream closed with error code %s"],
  TRAILERS_ALREADY_SENT: [Error, "Trailing headers have already been sent"],
  TRAILERS_NOT_READY: [Error, "Trailing headers cannot be sent until after the wantTrailers event is emitted"],
  UNSUPPORTED_PROTOCOL: [Error, 'protocol "%s" is unsupported.'],
} satisfies Record<string, Entry>;

function define(name: string, [Base, message]: Entry): new (...args: unknown[]) => CodedError {
  return defineError(`ERR_HTTP2_${name}`, Base, (...args: unknown[]) =>
    message.replace(/%s/g, () => String(args.shift())),
  );
}

const types = new Map(Object.entries(ERRORS).map(([name, entry]) => [name, define(name, entry)]));

/** The error whose code is `ERR_HTTP2_` and `name`. */
export function http2Error(name: keyof typeof ERRORS, ...args: unknown[]): CodedError {
  return new (types.get(name)!)(...args);
}

const BAD_SETTING = 'Invalid value for setting "%s": %s';
export const SettingTypeError = define("INVALID_SETTING_VALUE", [TypeError, BAD_SETTING]);
export const SettingRangeError = define("INVALID_SETTING_VALUE", [RangeError, BAD_SETTING]);

/** The peer has broken the protocol, which ends the session with `code`. */
export class Violation extends Error {
  readonly code: number;

  constructor(code: number, message = "Protocol error") {
    super(message);
    this.code = code;
  }
}
