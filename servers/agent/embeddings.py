"""Texts as vectors, by all-MiniLM-L6-v2 on this computer. It needs the optional extra `embeddings`."""

import os
from collections.abc import Sequence

from agent.errors import AgentError

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
FILES = ("tokenizer.json", "onnx/model.onnx")
MAX_TOKENS = 256


class MiniLM:
    """Call it with texts, to get 384 numbers for each. Only with `download` may it fetch what the cache lacks."""

    def __init__(self, download: bool = False) -> None:
        # Each library reads its switch as it is imported.
        os.environ["ORT_DISABLE_TELEMETRY"] = os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
        try:
            import onnxruntime
            import tokenizers

            tokenizer, model = (_find(name, download) for name in FILES)
        except ImportError:
            raise AgentError(
                'Embeddings need an optional extra. In the mcplings folder, run: pip install -e ".[embeddings]" '
                "(with uv: uv sync --extra embeddings)."
            ) from None
        editable = tokenizers.Tokenizer.from_file(tokenizer)
        editable.padding, editable.truncation = None, tokenizers.Truncation(max_length=MAX_TOKENS)
        self._tokenizer = editable.compile()
        self._session = onnxruntime.InferenceSession(model, providers=["CPUExecutionProvider"])

    def __call__(self, texts: Sequence[str]) -> list[list[float]]:
        return [self._embed(text) for text in texts]

    def _embed(self, text: str) -> list[float]:
        """The model gives a vector for each token, and the text's is their mean."""
        tokens = self._tokenizer.encode(text.encode(errors="replace").decode())
        given = {"input_ids": tokens.ids, "attention_mask": tokens.attention_mask, "token_type_ids": tokens.type_ids}
        (vectors,) = self._session.run(None, {name: [row] for name, row in given.items()})[0]
        return list(vectors.mean(axis=0).tolist())


def _find(name: str, download: bool) -> str:
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    if isinstance(cached := try_to_load_from_cache(REPOSITORY, name), str):
        return cached
    if not download:
        raise AgentError("The embedding model is not on this computer yet. MiniLM(download=True) fetches it (90 MB).")
    try:
        return hf_hub_download(REPOSITORY, name)
    except Exception as error:
        raise AgentError(f"{REPOSITORY} could not be downloaded ({type(error).__name__}). Are you online?") from None
