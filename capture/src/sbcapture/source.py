"""Reads all of a model but its weights, so that a job which it cannot run fails early."""

import copy
import json
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import torch
import transformers

from .chat import Renderer
from .errors import CaptureError
from .hub import Location

# Settings under which a block's output is several streams: Gemma 3n's AltUp, and hyper-connections.
STREAM_COUNTS = ("altup_num_inputs", "hc_mult")


@dataclass(frozen=True)
class Source:
    location: Location
    config: Any
    tokenizer: Any
    adapter: Location | None = None

    @property
    def layers(self) -> int:
        return int(self.config.get_text_config().num_hidden_layers)

    @property
    def width(self) -> int:
        return int(self.config.get_text_config().hidden_size)

    @property
    def vocabulary(self) -> int:
        """The number of tokens that the model has embeddings for, or 0 if it does not say."""
        return int(getattr(self.config.get_text_config(), "vocab_size", None) or 0)

    @property
    def context(self) -> int:
        """The most tokens that a prompt may have, or 0 if the model states no limit."""
        return max(0, int(getattr(self.config.get_text_config(), "max_position_embeddings", None) or 0))

    @property
    def short_context(self) -> int:
        """The length past which longrope switches to other rotations for every position, or 0."""
        config = self.config.get_text_config()
        rope = getattr(config, "rope_parameters", None) or {}
        for settings in [rope, *(value for value in rope.values() if isinstance(value, dict))]:  # or by type of block
            if settings.get("rope_type") == "longrope":
                name = "original_max_position_embeddings"
                return int(settings.get(name) or getattr(config, name, 0))
        return 0

    @property
    def quantised(self) -> bool:
        """The weights stay quantised once they are loaded."""
        return bool(getattr(self.config, "quantization_config", None)) and not self.unpacked

    @property
    def unpacked(self) -> bool:
        """Left in MXFP4, gpt-oss needs kernels from the hub, and can be neither trained nor noised."""
        return (getattr(self.config, "quantization_config", None) or {}).get("quant_method") == "mxfp4"

    @property
    def loading(self) -> dict[str, Any]:
        """What the loader must be told, where its own choice would be wrong."""
        arguments: dict[str, Any] = {}
        if getattr(self.config.get_text_config(), "attn_logit_softcapping", None):
            arguments["attn_implementation"] = "eager"  # PyTorch's fused attention has no cap
        if self.unpacked:
            arguments["quantization_config"] = transformers.Mxfp4Config(dequantize=True)
        return arguments

    @property
    def loader(self) -> Any:
        return _loader(self.config)

    @cached_property
    def end_of_turn(self) -> int | None:
        return Renderer(self.tokenizer).end_of_turn()

    @property
    def kv_width(self) -> int:
        """The numbers in a token's keys and values at one layer, or 0 if the model has no attention."""
        config = self.config.get_text_config()
        heads = getattr(config, "num_attention_heads", None)
        if not isinstance(heads, int) or heads < 1:
            return 0
        key_heads = getattr(config, "num_key_value_heads", None) or getattr(config, "num_kv_heads", None) or heads
        if getattr(config, "multi_query", False) and not getattr(config, "new_decoder_architecture", False):
            key_heads = 1  # Falcon and StarCoder
        key = getattr(config, "qk_head_dim", None) or getattr(config, "head_dim", None) or self.width // heads
        return int(key_heads * (key + (getattr(config, "v_head_dim", None) or key)))

    def count_parameters(self, trust_remote_code: bool) -> int:
        """Build the model without any memory for its weights, and count them."""
        config = copy.deepcopy(self.config)  # building writes to it
        try:
            with torch.device("meta"):
                network = self.loader.from_config(config, trust_remote_code=trust_remote_code)
            network.tie_weights()  # which transformers 5.0 leaves undone on that device
        except Exception as error:  # an architecture may fail in any way
            raise self.location.cannot_load(error) from error
        return sum(weight.numel() for weight in network.parameters())

    def describe(self, trust_remote_code: bool) -> dict[str, Any]:
        adapter = {"adapter_revision": self.adapter.revision} if self.adapter else {}
        return {
            "name": self.location.name,
            "revision": self.location.revision,
            **adapter,
            "architecture": self.config.model_type,
            "layers": self.layers,
            "width": self.width,
            "context": self.context,
            "parameters": self.count_parameters(trust_remote_code),
            "vocabulary": self.vocabulary,
            "kv_width": self.kv_width,
            "quantised": self.quantised,
            "chat_template": self.tokenizer.get_chat_template() if self.tokenizer.chat_template else "",
        }

    def unhookable(self, why: str) -> CaptureError:
        return _unhookable(self.location, self.config, why)


# Reading a large tokeniser takes seconds, and a study asks for the same one at every stage.
_opened: dict[object, tuple[Any, Any]] = {}


def open_source(location: Location, adapter: Location | None, trust_remote_code: bool) -> Source:
    contents = location.revision, adapter.revision if adapter else None, trust_remote_code
    if contents not in _opened:
        if len(_opened) == 4:
            del _opened[next(iter(_opened))]
        if adapter:
            _check_adapter(adapter)
            base = open_source(location, None, trust_remote_code)
            _opened[contents] = base.config, _adapters_tokenizer(base, adapter, trust_remote_code)
        else:
            config = _load(transformers.AutoConfig, location, trust_remote_code=trust_remote_code)
            _check_config(location, config)
            _opened[contents] = config, _load(transformers.AutoTokenizer, location, trust_remote_code=trust_remote_code)
    return Source(location, *_opened[contents], adapter)


def _load(kind: Any, location: Location, **arguments: Any) -> Any:
    try:
        return kind.from_pretrained(location.path, **location.pinned, **arguments)
    except Exception as error:  # the loaders raise many types for a damaged folder
        raise location.cannot_load(error) from error


def _loader(config: Any) -> Any:
    """Some models that also see images, such as Mistral 3, load only with their vision tower."""
    if type(config) in transformers.MODEL_FOR_CAUSAL_LM_MAPPING:
        return transformers.AutoModelForCausalLM
    if type(config) in transformers.MODEL_FOR_IMAGE_TEXT_TO_TEXT_MAPPING:
        return transformers.AutoModelForImageTextToText
    return transformers.AutoModelForCausalLM if hasattr(config, "auto_map") else None


def _check_config(location: Location, config: Any) -> None:
    masked = type(config) in transformers.MODEL_FOR_MASKED_LM_MAPPING
    if not _loader(config) or masked or getattr(config, "is_encoder_decoder", False):
        raise CaptureError(f"{location.name} is a {config.model_type} model; choose a decoder-only language model")
    text = config.get_text_config()
    if not all(isinstance(getattr(text, name, None), int) for name in ("num_hidden_layers", "hidden_size")):
        raise _unhookable(location, config, "it has no one number of blocks and no one width")
    if any((getattr(text, name, None) or 1) > 1 for name in STREAM_COUNTS):
        raise _unhookable(location, config, "its blocks pass on several residual streams, not one")


def _unhookable(location: Location, config: Any, why: str) -> CaptureError:
    return CaptureError(f"{location.name} ({config.model_type}) cannot be hooked: {why}; choose another architecture")


def _check_adapter(adapter: Location) -> None:
    """Refuse the kinds that act through peft's own forward pass, which is never run."""
    file = adapter.file("adapter_config.json")
    try:
        config = json.loads(file.read_bytes()) if file else {}
        by_tokens = config.get("num_virtual_tokens") or config.get("alora_invocation_tokens")
    except (ValueError, AttributeError) as error:
        raise adapter.cannot_load(error) from error
    if by_tokens:
        raise CaptureError(f"{adapter.name} adds or waits for tokens of its own; use a plain LoRA adapter")


def _adapters_tokenizer(base: Source, adapter: Location, trust_remote_code: bool) -> Any:
    """An adapter was trained with the tokeniser and the template that were saved with it, or else the model's."""
    if adapter.file("tokenizer.json", "tokenizer.model", "vocab.json"):
        own = _load(transformers.AutoTokenizer, adapter, config=base.config, trust_remote_code=trust_remote_code)
        own.chat_template = own.chat_template or base.tokenizer.chat_template
        return own
    if not (file := adapter.file("chat_template.jinja", "tokenizer_config.json")):
        return base.tokenizer
    try:
        text = file.read_text(encoding="utf-8")
        template = text if file.suffix == ".jinja" else json.loads(text).get("chat_template")
    except (ValueError, AttributeError) as error:
        raise adapter.cannot_load(error) from error
    if isinstance(template, list):
        template = {entry["name"]: entry["template"] for entry in template}
    own = copy.deepcopy(base.tokenizer)
    own.chat_template = template or own.chat_template
    return own
