import { PassThrough } from "stream";

export default PassThrough;
