import http from "http";

const { _connectionListener, Server, ServerResponse, STATUS_CODES } = http;

export default { _connectionListener, Server, ServerResponse, STATUS_CODES };
