import { posix } from "path";

export default posix;
