import { shapeAsWebInterface } from "internal/define";

/** Web IDL's constants in the order of their codes, from 1, each with the name that has that code. */
const LEGACY_CODES = [
  ["INDEX_SIZE_ERR", "IndexSizeError"],
  ["DOMSTRING_SIZE_ERR", "DOMStringSizeError"],
  ["HIERARCHY_REQUEST_ERR", "HierarchyRequestError"],
  ["WRONG_DOCUMENT_ERR", "WrongDocumentError"],
  ["INVALID_CHARACTER_ERR", "InvalidCharacterError"],
  ["NO_DATA_ALLOWED_ERR", "NoDataAllowedError"],
  ["NO_MODIFICATION_ALLOWED_ERR", "NoModificationAllowedError"],
  ["NOT_FOUND_ERR", "NotFoundError"],
  ["NOT_SUPPORTED_ERR", "NotSupportedError"],
  ["INUSE_ATTRIBUTE_ERR", "InUseAttributeError"],
  ["INVALID_STATE_ERR", "InvalidStateError"],
  ["SYNTAX_ERR", "SyntaxError"],
  ["INVALID_MODIFICATION_ERR", "InvalidModificationError"],
  ["NAMESPACE_ERR", "NamespaceError"],
  ["INVALID_ACCESS_ERR", "InvalidAccessError"],
  ["VALIDATION_ERR", "ValidationError"],
  ["TYPE_MISMATCH_ERR", "TypeMismatchError"],
  ["SECURITY_ERR", "SecurityError"],
  ["NETWORK_ERR", "NetworkError"],
  ["ABORT_ERR", "AbortError"],
  ["URL_MISMATCH_ERR", "URLMismatchError"],
  ["QUOTA_EXCEEDED_ERR", "QuotaExceededError"],
  ["TIMEOUT_ERR", "TimeoutError"],
  ["INVALID_NODE_TYPE_ERR", "InvalidNodeTypeError"],
  ["DATA_CLONE_ERR", "DataCloneError"],
];

export let isDOMException: (value: unknown) => value is DOMException;

export class DOMException extends Error {
  #name = "Error";
  #message = "";

  static {
    isDOMException = (value): value is DOMException => typeof value === "object" && value !== null && #name in value;
  }

  constructor(message: string = "", options: string | { name?: string; cause?: unknown } = "Error") {
    const isDictionary = typeof options === "object" && options !== null;
    super(undefined, isDictionary ? options : undefined);
    this.#message = `${message}`;
    this.#name = `${isDictionary ? (options.name ?? "Error") : options}`;
  }

  override get name(): string {
    return this.#name;
  }

  override get message(): string {
    return this.#message;
  }

  get code(): number {
    const name = this.#name;
    return LEGACY_CODES.findIndex((entry) => entry[1] === name) + 1;
  }
}

shapeAsWebInterface(DOMException);
for (const [index, [constant]] of LEGACY_CODES.entries()) {
  for (const holder of [DOMException, DOMException.prototype]) {
    Object.defineProperty(holder, constant, { value: index + 1, enumerable: true });
  }
}
