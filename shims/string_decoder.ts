import { StringDecoder } from "internal/buffer/string_decoder";

export { StringDecoder };
export default { StringDecoder };
