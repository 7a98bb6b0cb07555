import { resolveObjectURL } from "node:buffer";

const bytes = Uint8Array.of(104, 105);
const blob = new Blob(["é ", bytes, new Blob([" there"])], { type: "Text/Plain" });
bytes[0] = 0;
console.log(blob, await blob.text(), await blob.slice(-7, 7, "a/b").bytes());
const file = structuredClone(new File([blob], "notes.txt", { lastModified: 5 }));
console.log(file, await file.arrayBuffer());
const chunks = await Array.fromAsync(blob.stream());
console.log(Buffer.concat(chunks).toString());

const url = URL.createObjectURL(blob);
console.log(resolveObjectURL(url).size, URL.revokeObjectURL(url), resolveObjectURL(url));
