import { Transform } from "stream";

export default Transform;
