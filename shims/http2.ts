import { connect } from "internal/http2/client";
import { Http2ServerRequest } from "internal/http2/compat/request";
import { Http2ServerResponse } from "internal/http2/compat/response";
import { constants } from "internal/http2/constants";
import { sensitiveHeaders } from "internal/http2/headers";
import { createSecureServer, createServer, performServerHandshake } from "internal/http2/server";
import { getDefaultSettings, getPackedSettings, getUnpackedSettings } from "internal/http2/settings";

export default {
  connect,
  constants,
  createServer,
  createSecureServer,
  getDefaultSettings,
  getPackedSettings,
  getUnpackedSettings,
  performServerHandshake,
  sensitiveHeaders,
  Http2ServerRequest,
  Http2ServerResponse,
};
