"""Write a real but tiny model that answers everything with "Hello": `python parrot.py OUT.gguf`.

It runs in the `gguf` component's environment. With attention and feed-forward at zero, the next
token depends on the last one alone: "Hello" leads to the end of the reply, and all else to "Hello".
"""

import sys

import gguf
import numpy

WIDTH, TRAINED_WINDOW = 32, 8192
TEMPLATE = "{% for m in messages %}{{ m.role }}: {{ m.content }}\n{% endfor %}assistant:"

special = ["<unk>", "<s>", "</s>"]
tokens = [*special, *(f"<0x{byte:02X}>" for byte in range(256)), "Hello"]
kind = gguf.TokenType
kinds = [kind.UNKNOWN, kind.CONTROL, kind.CONTROL, *[kind.BYTE] * 256, kind.NORMAL]
end, hello = tokens.index("</s>"), tokens.index("Hello")

writer = gguf.GGUFWriter(sys.argv[1], "llama")
writer.add_context_length(TRAINED_WINDOW)
writer.add_embedding_length(WIDTH)
writer.add_feed_forward_length(WIDTH)
writer.add_block_count(1)
writer.add_head_count(1)
writer.add_head_count_kv(1)
writer.add_layer_norm_rms_eps(1e-5)
writer.add_file_type(gguf.LlamaFileType.ALL_F32)
writer.add_tokenizer_model("llama")
writer.add_token_list(tokens)
writer.add_token_scores([0.0] * len(tokens))
writer.add_token_types(kinds)
writer.add_bos_token_id(tokens.index("<s>"))
writer.add_eos_token_id(end)
writer.add_chat_template(TEMPLATE)

embedding, output = (numpy.zeros((len(tokens), WIDTH), numpy.float32) for _ in range(2))
embedding[:hello, 0] = embedding[hello, 1] = 1
output[hello, 0] = output[end, 1] = 20
writer.add_tensor("token_embd.weight", embedding)
writer.add_tensor("output.weight", output)
for name in ("output_norm", "blk.0.attn_norm", "blk.0.ffn_norm"):
    writer.add_tensor(f"{name}.weight", numpy.ones(WIDTH, numpy.float32))
for name in ("attn_q", "attn_k", "attn_v", "attn_output", "ffn_gate", "ffn_up", "ffn_down"):
    writer.add_tensor(f"blk.0.{name}.weight", numpy.zeros((WIDTH, WIDTH), numpy.float32))

writer.write_header_to_file()
writer.write_kv_data_to_file()
writer.write_tensors_to_file()
