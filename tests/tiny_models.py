"""Randomly initialised models of the real architectures, small enough to train in a second."""

import transformers
from support import LABELLED, REPORTS, ROOT
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, processors, trainers

SIZE = {"hidden_size": 64, "intermediate_size": 64, "num_hidden_layers": 1, "num_attention_heads": 2}
_TOKENS = {"d_model": 64, "pad_token_id": 0, "eos_token_id": 2, "decoder_start_token_id": 2}
_HALF = {"layers": 2, "attention_heads": 2, "ffn_dim": 64}
SEQ2SEQ = {
    "Bart": _TOKENS | {f"{half}_{key}": size for half in ("encoder", "decoder") for key, size in _HALF.items()},
    "T5": _TOKENS | {"d_kv": 32, "d_ff": 64, "num_layers": 1, "num_heads": 2},
}

# It behaves as Mistral's does: roles must alternate, and the system text joins the last user turn only
# if that turn ends the chat.
MISTRAL_TEMPLATE = """
{%- set system = messages[0].content if messages[0].role == "system" else none -%}
{%- set turns = messages[1:] if system else messages -%}
<s>
{%- for turn in turns -%}
  {%- if (turn.role == "user") != (loop.index is odd) or turn.role == "system" -%}
    {{ raise_exception("conversation roles must alternate") }}
  {%- elif turn.role == "user" -%}
    [INST] {{ system ~ "\n\n" if system and loop.last }}{{ turn.content }}[/INST]
  {%- else %} {{ turn.content }}</s>
  {%- endif -%}
{%- endfor -%}"""
LLAMA_TEMPLATE = """<s>{% for turn in messages %}{{ turn.role }}: {{ turn.content }}</s>{% endfor %}assistant:"""


def build(architecture, directory, **changes):
    decoder = architecture in ("Mistral", "Llama")
    tokenizer = transformers.PreTrainedTokenizerFast(
        tokenizer_object=_byte_pairs(),
        model_max_length=4096 if decoder else 512,
        bos_token="<s>",
        eos_token="</s>",
        pad_token=None if decoder else "<pad>",
        chat_template={"Mistral": MISTRAL_TEMPLATE, "Llama": LLAMA_TEMPLATE}.get(architecture),
    )
    options = {"num_key_value_heads": 2, "bos_token_id": 1, "eos_token_id": 2} if decoder else {}
    options = SEQ2SEQ.get(architecture) or SIZE | options | {"max_position_embeddings": 2048 if decoder else 512}
    config = getattr(transformers, f"{architecture}Config")(vocab_size=len(tokenizer), **options | changes)
    transformers.set_seed(0)
    kind = "ForCausalLM" if decoder else "ForSeq2SeqLM" if architecture in SEQ2SEQ else ""
    model = getattr(transformers, f"AutoModel{kind}").from_config(config)
    if decoder:  # LoRA leaves the head as it is, and one this small could never be sure of a token, or stop.
        model.lm_head.weight.data *= 15
    model.save_pretrained(directory)
    tokenizer.save_pretrained(directory)
    return directory


def _byte_pairs():
    tokenizer = Tokenizer(models.BPE())
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer.decoder = decoders.ByteLevel()
    trainer = trainers.BpeTrainer(
        vocab_size=1200,
        special_tokens=["<pad>", "<s>", "</s>"],
        initial_alphabet=pre_tokenizers.ByteLevel.alphabet(),
        show_progress=False,
    )
    tokenizer.train([str(path) for path in (LABELLED, REPORTS, *sorted((ROOT / "prompts").glob("*.jinja")))], trainer)
    tokenizer.post_processor = processors.TemplateProcessing(
        single="<s> $A </s>", pair="<s> $A </s> $B </s>", special_tokens=[("<s>", 1), ("</s>", 2)]
    )
    return tokenizer
