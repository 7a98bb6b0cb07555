import { Duplex } from "stream";

export default Duplex;
