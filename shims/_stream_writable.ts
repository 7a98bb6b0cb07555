import { Writable } from "stream";

export default Writable;
