"""Tiny random-weight checkpoints in the real architectures, with chat templates of the real form."""

import string
from importlib.metadata import distribution

import torch
import transformers as hf
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, trainers

TEXT = {
    "hidden_size": 64,
    "intermediate_size": 96,
    "num_hidden_layers": 4,
    "num_attention_heads": 2,
    "num_key_value_heads": 1,
    "head_dim": 32,
    "max_position_embeddings": 4096,
    "initializer_range": 0.15,  # large enough that the reply depends on the image
}
VISION = {"hidden_size": 32, "intermediate_size": 48, "initializer_range": 0.15}

_CONTENT = (
    "{% if m.content is string %}{{ m.content }}{% else %}{% for p in m.content %}"
    "{{ 'IMAGE' if p.type == 'image' else p.text }}{% endfor %}{% endif %}"
)
GEMMA_TEMPLATE = (
    "<bos>{% if tools or enable_thinking %}<|turn>system\n{{ '<|think|>' if enable_thinking }}"
    "{% for t in tools or [] %}<|tool>{{ t.function.name }}<tool|>{% endfor %}<turn|>\n{% endif %}"
    "{% for m in messages %}{% if m.role == 'tool' %}<|tool_response>"
    + _CONTENT.replace("IMAGE", "<|image|>")
    + "<tool_response|>"
    "{% else %}<|turn>{{ 'model' if m.role == 'assistant' else m.role }}\n"
    "{% if m.reasoning %}<|channel>thought\n{{ m.reasoning }}<channel|>{% endif %}"
    "{% for c in m.tool_calls %}<|tool_call>call:{{ c.function.name }}{{ c.function.arguments | tojson }}"
    "<tool_call|>{% else %}" + _CONTENT.replace("IMAGE", "<|image|>") + "<turn|>\n{% endfor %}{% endif %}"
    "{% endfor %}{% if messages[-1].role != 'tool' %}<|turn>model\n"
    "{{ '<|channel>thought\n<channel|>' if not enable_thinking }}{% endif %}"
)
QWEN_TEMPLATE = (
    "{% if tools %}<|im_start|>system\n<tools>{{ tools | tojson }}</tools><|im_end|>\n{% endif %}"
    "{% for m in messages %}<|im_start|>{{ m.role }}\n"
    "{% if m.reasoning_content %}<think>{{ m.reasoning_content }}</think>{% endif %}"
    + _CONTENT.replace("IMAGE", "<|vision_start|><|image_pad|><|vision_end|>")
    + "{% for c in m.tool_calls %}<tool_call>{{ c.function | tojson }}</tool_call>{% endfor %}<|im_end|>\n"
    "{% endfor %}<|im_start|>assistant\n{{ '<think>\n' if enable_thinking else '<think>\n\n</think>\n\n' }}"
)
SMOL_TEMPLATE = (
    "<|im_start|>{% for m in messages %}{{ m.role | capitalize }}:"
    + _CONTENT.replace("IMAGE", "<image>")
    + "<end_of_utterance>\n{% endfor %}Assistant:"
)


def real_template(name):
    """The publisher's own, from the copies that trl ships."""
    return distribution("trl").locate_file(f"trl/chat_templates/{name}.jinja").read_text(encoding="utf-8")


def _tokenizer(special, **named):
    tokenizer = Tokenizer(models.BPE())
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer.decoder = decoders.ByteLevel()
    alphabet = pre_tokenizers.ByteLevel.alphabet()
    trainer = trainers.BpeTrainer(vocab_size=400, initial_alphabet=alphabet, show_progress=False)
    tokenizer.train_from_iterator([" ".join(a + b for a in "aeiou" for b in string.ascii_lowercase)], trainer)
    tokenizer.add_special_tokens(special.split())
    return hf.PreTrainedTokenizerFast(tokenizer_object=tokenizer, **named)


def _gemma4_parts():
    """The tokenizer, and what a Gemma 4's config and text config say of it."""
    names = {"image_token": "<|image|>", "boi_token": "<|image>", "eoi_token": "<image|>"}
    names |= {"audio_token": "<|audio|>", "boa_token": "<|audio>", "eoa_token": "<audio|>"}
    special = "<|turn> <turn|> <|tool_call> <tool_call|> <|tool_response> <|channel> <channel|> <|video|>"
    tokenizer = _tokenizer(
        special, bos_token="<bos>", eos_token="<eos>", pad_token="<pad>", extra_special_tokens=names
    )
    token = tokenizer.convert_tokens_to_ids
    ends = {"eos_token_id": token("<eos>"), "pad_token_id": token("<pad>"), "bos_token_id": token("<bos>")}
    layers = {"layer_types": ["sliding_attention", "full_attention"] * 2, "sliding_window": 96}
    sizes = {"vocab_size": len(tokenizer), "global_head_dim": 32, "final_logit_softcapping": 30.0}
    ids = {f"{name}_id": token(value) for name, value in names.items() if name != "eoa_token"}
    return tokenizer, ids | {"video_token_id": token("<|video|>")}, TEXT | sizes | ends | layers


def _gemma4(text):
    tokenizer, ids, shared = _gemma4_parts()
    heads = {"num_hidden_layers": 1, "num_attention_heads": 2, "num_key_value_heads": 2, "head_dim": 16}
    config = hf.Gemma4Config(
        text_config=shared | {"vocab_size_per_layer_input": len(tokenizer)} | text,
        vision_config=VISION | heads | {"position_embedding_size": 256},
        initializer_range=0.15,
        **ids,
    )
    images = hf.Gemma4ImageProcessor()
    parts = hf.Gemma4AudioFeatureExtractor(), images, tokenizer, hf.Gemma4VideoProcessor()
    return config, hf.Gemma4Processor(*parts, chat_template=GEMMA_TEMPLATE)


def _gemma4_unified():
    """Like 12B: no vision tower."""
    tokenizer, ids, text = _gemma4_parts()
    vision = {"mm_embed_dim": 32, "output_proj_dims": 32, "initializer_range": 0.15}
    config = hf.Gemma4UnifiedConfig(text_config=text, vision_config=vision, initializer_range=0.15, **ids)
    images, videos = hf.Gemma4UnifiedImageProcessor(), hf.Gemma4UnifiedVideoProcessor()
    parts = hf.Gemma4UnifiedAudioFeatureExtractor(), images, tokenizer, videos
    return config, hf.Gemma4UnifiedProcessor(*parts, chat_template=GEMMA_TEMPLATE)


def _gemma4_small():
    """Like E2B: inputs for each layer, and layers that share their keys."""
    return _gemma4({"hidden_size_per_layer_input": 8, "num_kv_shared_layers": 2})


def _gemma4_large():
    """Like 31B: the tokens of an image attend to each other in both directions."""
    return _gemma4({"hidden_size_per_layer_input": 0, "use_bidirectional_attention": "vision"})


def _qwen3_5():
    special = "<|im_start|> <|vision_start|> <|vision_end|> <|image_pad|> <|video_pad|>"
    tokenizer = _tokenizer(special, eos_token="<|im_end|>", pad_token="<|endoftext|>")
    token = tokenizer.convert_tokens_to_ids
    rope = {"rope_type": "default", "rope_theta": 1e4, "partial_rotary_factor": 0.5}
    linear = {"linear_key_head_dim": 32, "linear_value_head_dim": 32, "linear_num_key_heads": 1}
    config = hf.Qwen3_5Config(
        text_config=TEXT
        | linear
        | {"linear_num_value_heads": 2, "vocab_size": len(tokenizer), "eos_token_id": token("<|im_end|>")}
        | {"rope_parameters": rope | {"mrope_section": [3, 3, 2], "mrope_interleaved": True}},
        vision_config=VISION
        | {"depth": 1, "num_heads": 2, "out_hidden_size": 64, "num_position_embeddings": 64},
        image_token_id=token("<|image_pad|>"),
        video_token_id=token("<|video_pad|>"),
        vision_start_token_id=token("<|vision_start|>"),
        vision_end_token_id=token("<|vision_end|>"),
    )
    images = hf.Qwen2VLImageProcessor(patch_size=16, size={"shortest_edge": 4096, "longest_edge": 2**21})
    return config, hf.Qwen3VLProcessor(images, tokenizer, hf.Qwen3VLVideoProcessor(), QWEN_TEMPLATE)


def _idefics3():
    rows = " ".join(f"<row_{row}_col_{column}>" for row in range(1, 7) for column in range(1, 7))
    special = f"<fake_token_around_image> <image> <global-img> {rows}"
    tokenizer = _tokenizer(
        special, bos_token="<|im_start|>", eos_token="<end_of_utterance>", pad_token="<pad>"
    )
    patches = {"image_size": 128, "patch_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
    config = hf.Idefics3Config(
        text_config=TEXT | {"model_type": "llama", "vocab_size": len(tokenizer)},
        vision_config=VISION | patches,
        image_token_id=tokenizer.convert_tokens_to_ids("<image>"),
        pad_token_id=tokenizer.pad_token_id,
    )
    images = hf.Idefics3ImageProcessor(max_image_size={"longest_edge": 128})
    return config, hf.Idefics3Processor(images, tokenizer, image_seq_len=16, chat_template=SMOL_TEMPLATE)


BUILDERS = {
    "gemma4-small": _gemma4_small,
    "gemma4-large": _gemma4_large,
    "gemma4-unified": _gemma4_unified,
    "qwen3.5": _qwen3_5,
    "idefics3": _idefics3,
}


def build(name, folder):
    config, processor = BUILDERS[name]()
    torch.manual_seed(0)
    model = hf.AutoModelForImageTextToText.from_config(config)
    for part, weight in model.named_parameters():
        if part.endswith("A_log"):  # or Qwen's recurrent layers would forget the image within a few tokens
            weight.data.fill_(-5.0)
    model.save_pretrained(folder)
    processor.save_pretrained(folder)
    return str(folder)


def build_text_only(folder, template):
    tokenizer = _tokenizer("<|im_start|>", eos_token="<|im_end|>", chat_template=template)
    torch.manual_seed(0)
    config = hf.LlamaConfig(**TEXT, vocab_size=len(tokenizer), eos_token_id=tokenizer.eos_token_id)
    hf.LlamaForCausalLM(config).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return str(folder)
