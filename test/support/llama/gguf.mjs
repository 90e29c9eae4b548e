import { open, readFile } from "node:fs/promises";
import path from "node:path";

const ALIGNMENT = 32;
const VALUE = { uint32: 4, int32: 5, float32: 6, bool: 7, string: 8, array: 9 };
const TENSOR = { float32: 0, bfloat16: 30 };
const TOKEN = { normal: 1, control: 3 };

const NAMES = [
  ["model.embed_tokens", "token_embd"],
  ["model.norm", "output_norm"],
  ["model.layers", "blk"],
  ["input_layernorm", "attn_norm"],
  ["post_attention_layernorm", "ffn_norm"],
  ["self_attn.o_proj", "attn_output"],
  [/self_attn\.(\w)_proj/, "attn_$1"],
  [/mlp\.(\w+)_proj/, "ffn_$1"],
];

/**
 * Rewrites a SmolLM2 model from the hub's files (BF16 safetensors) to llama.cpp's format. llama.cpp's own converter
 * needs PyTorch, which takes longer to install than all these tests take to run.
 */
export async function convertToGguf(folder, target) {
  const json = async (name) => JSON.parse(await readFile(path.join(folder, name), "utf8"));
  const config = await json("config.json");
  const metadata = Object.entries(describe(config, await json("tokenizer.json"), await json("tokenizer_config.json")));
  const tensors = tensorsOf(await readFile(path.join(folder, "model.safetensors")), config);

  const header = [Buffer.from("GGUF"), uint32(3), uint64(tensors.length), uint64(metadata.length)];
  for (const [key, [type, bytes]] of metadata) header.push(string(key), uint32(type), bytes);
  let offset = 0;
  for (const { name, shape, type, data } of tensors) {
    header.push(string(name), uint32(shape.length), ...shape.toReversed().map(uint64), uint32(type), uint64(offset));
    offset += data.length + padding(data).length;
  }

  const file = await open(target, "w");
  for (const bytes of [Buffer.concat(header), ...tensors.map(({ data }) => data)]) {
    await file.writeFile([bytes, padding(bytes)]);
  }
  await file.close();
}

function describe(config, tokenizer, { chat_template }) {
  const tokens = Object.entries(tokenizer.model.vocab).sort((a, b) => a[1] - b[1]);
  const special = new Set(tokenizer.added_tokens.map(({ id }) => id));
  const text = (value) => [VALUE.string, string(value)];
  const count = (value) => [VALUE.uint32, uint32(value)];
  const real = (value) => [VALUE.float32, Buffer.from(Float32Array.of(value).buffer)];
  const list = (type, items) => [VALUE.array, Buffer.concat([uint32(type), uint64(items.length), ...items])];
  const kinds = tokens.map(([, id]) => uint32(special.has(id) ? TOKEN.control : TOKEN.normal));
  const spellings = tokens.map(([token]) => string(token));
  return {
    "general.architecture": text("llama"),
    "llama.context_length": count(config.max_position_embeddings),
    "llama.embedding_length": count(config.hidden_size),
    "llama.block_count": count(config.num_hidden_layers),
    "llama.feed_forward_length": count(config.intermediate_size),
    "llama.attention.head_count": count(config.num_attention_heads),
    "llama.attention.head_count_kv": count(config.num_key_value_heads),
    "llama.attention.layer_norm_rms_epsilon": real(config.rms_norm_eps),
    "llama.rope.freq_base": real(config.rope_theta),
    "tokenizer.chat_template": text(chat_template),
    "tokenizer.ggml.model": text("gpt2"),
    "tokenizer.ggml.pre": text("smollm"),
    "tokenizer.ggml.tokens": list(VALUE.string, spellings),
    "tokenizer.ggml.token_type": list(VALUE.int32, kinds),
    "tokenizer.ggml.merges": list(VALUE.string, tokenizer.model.merges.map(string)),
    "tokenizer.ggml.bos_token_id": count(config.bos_token_id),
    "tokenizer.ggml.eos_token_id": count(config.eos_token_id),
    "tokenizer.ggml.add_bos_token": [VALUE.bool, Buffer.of(0)],
  };
}

function tensorsOf(file, config) {
  const start = 8 + Number(file.readBigUInt64LE());
  const { __metadata__, ...index } = JSON.parse(file.toString("utf8", 8, start));
  const heads = { q_proj: config.num_attention_heads, k_proj: config.num_key_value_heads };
  return Object.entries(index).map(([source, { shape, data_offsets }]) => {
    const name = NAMES.reduce((renamed, [from, to]) => renamed.replace(from, to), source);
    const data = file.subarray(start + data_offsets[0], start + data_offsets[1]);
    if (shape.length === 1) return { name, shape, type: TENSOR.float32, data: widened(data) };
    const headCount = heads[source.split(".").at(-2)];
    return { name, shape, type: TENSOR.bfloat16, data: headCount ? interleaved(data, shape[0], headCount) : data };
  });
}

/** A BF16 number is the upper half of a 32-bit one. */
function widened(data) {
  const wide = Buffer.alloc(data.length * 2);
  for (let at = 0; at < data.length; at += 2) data.copy(wide, at * 2 + 2, at, at + 2);
  return wide;
}

/** The hub pairs each head's first half with its second for the rotation; llama.cpp pairs neighbouring rows. */
function interleaved(data, rowCount, headCount) {
  const [rowBytes, headRows] = [data.length / rowCount, rowCount / headCount];
  const rows = Array.from({ length: rowCount }, (_, row) => {
    const within = row % headRows;
    const source = row - within + (within % 2) * (headRows / 2) + (within >> 1);
    return data.subarray(source * rowBytes, (source + 1) * rowBytes);
  });
  return Buffer.concat(rows);
}

const uint32 = (value) => Buffer.from(Uint32Array.of(value).buffer);
const uint64 = (value) => Buffer.from(BigUint64Array.of(BigInt(value)).buffer);
const string = (value) => Buffer.concat([uint64(Buffer.byteLength(value)), Buffer.from(value)]);
const padding = ({ length }) => Buffer.alloc((ALIGNMENT - (length % ALIGNMENT)) % ALIGNMENT);
