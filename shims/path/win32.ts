import { win32 } from "path";

export default win32;
