import tls from "tls";

const { connect, createServer, Server, TLSSocket } = tls;

export default { connect, createServer, Server, TLSSocket };
