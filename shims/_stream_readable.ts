import { Readable } from "stream";

export default Readable;
