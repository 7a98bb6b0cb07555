import { asBuffer, type Buffer } from "internal/buffer";
import { Blob } from "internal/web/blob";
import { TextDecoder } from "internal/web/encoding";

type Chunks = AsyncIterable<unknown>;

const blob = async (stream: Chunks): Promise<Blob> => new Blob(await Array.fromAsync(stream));
const arrayBuffer = async (stream: Chunks): Promise<ArrayBuffer> => (await blob(stream)).arrayBuffer();
const bytes = async (stream: Chunks): Promise<Uint8Array> => new Uint8Array(await arrayBuffer(stream));
const buffer = async (stream: Chunks): Promise<Buffer> => asBuffer(await bytes(stream));
const json = async (stream: Chunks): Promise<unknown> => JSON.parse(await text(stream));

async function text(stream: Chunks): Promise<string> {
  const decoder = new TextDecoder();
  let all = "";
  for await (const chunk of stream)
    all += typeof chunk === "string" ? chunk : decoder.decode(chunk as Uint8Array, { stream: true });
  return all + decoder.decode();
}

export default { arrayBuffer, blob, buffer, bytes, text, json };
