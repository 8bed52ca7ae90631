"""Builds the word vectors: each common word of many languages, passed once through two encoders.

The multilingual encoder puts translations near each other, and the English one knows English
better. For other languages, the English half is predicted from the multilingual half.
"""

import numpy as np
import torch
import wordfreq
from transformers import AutoModel, AutoTokenizer

from tamis.compiler.index.vocabulary import words_of
from tamis.compiler.scoring import vectors

MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
ENGLISH = "sentence-transformers/all-MiniLM-L6-v2"
WORDS = (
    {"en": 42_000, "zh": 12_000, "ja": 9000, "de": 8000}
    | dict.fromkeys(["fr", "es", "ko", "ar", "ru"], 5500)
    | dict.fromkeys(["it", "pt", "nl", "pl", "he"], 4000)
    | dict.fromkeys(["cs", "sv", "tr", "fa", "uk", "da", "nb", "hu", "fi", "ro", "el", "id"], 1800)
)
BATCH = 512


def vocabulary():
    """For each key: the spelling, language and frequency of its commonest word."""
    found = {}
    for language, count in WORDS.items():
        frequencies = wordfreq.get_frequency_dict(language)
        for word in wordfreq.top_n_list(language, count):
            keys, zipf = words_of(word), np.log10(frequencies[word]) + 9
            if len(keys) == 1 and word.isalpha():
                claim = zipf + 1.2 * (language == "en")  # field names are English
                if keys[0] not in found or claim > found[keys[0]][3]:
                    found[keys[0]] = word, language, zipf, claim
    return found


@torch.inference_mode()
def encode(name, words):
    tokenizer, model = AutoTokenizer.from_pretrained(name), AutoModel.from_pretrained(name)
    tokens, found = tokenizer(words)["input_ids"], np.zeros((len(words), 384), np.float32)
    for length in sorted(set(map(len, tokens))):
        rows = [at for at, ids in enumerate(tokens) if len(ids) == length]
        for start in range(0, len(rows), BATCH):
            batch = rows[start : start + BATCH]
            states = model(input_ids=torch.tensor([tokens[at] for at in batch])).last_hidden_state
            found[batch] = states.mean(1).numpy()
    return found


def unit(rows):
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)


def main():
    known = vocabulary()
    words, languages, zipfs, _ = map(np.array, zip(*known.values(), strict=True))
    is_english = languages == "en"
    shared = unit(encode(MULTILINGUAL, words.tolist()))
    for language in WORDS:
        shared[languages == language] -= shared[languages == language].mean(0)
    shared, own = unit(shared), unit(encode(ENGLISH, words[is_english].tolist()))
    own, given = unit(own - own.mean(0)), shared[is_english]
    english = shared @ np.linalg.solve(given.T @ given + np.eye(384), given.T @ own)
    english[is_english] = own
    both = np.hstack([shared, unit(english)])
    common = both[is_english & (zipfs > 3.3)]
    spread, axes = np.linalg.eigh(common.T @ common)
    # Evening out the axes a little stops the few largest from making all words alike.
    axes = (axes / spread**0.15)[:, ::-1][:, : vectors.SIZE]
    table = both @ axes
    table = np.rint(table / np.abs(table).max(1, keepdims=True) * 63).astype(np.int8)
    weights = np.rint(100 * np.clip((7.2 - zipfs) / 2.5, 0.15, 1)).astype(np.int8)
    hashes, rows = np.unique([vectors.hash_of(key) for key in known], return_index=True)
    np.save(vectors.FOLDER / "word_hashes.npy", hashes.astype(np.uint32))
    np.save(vectors.FOLDER / "word_vectors.npy", np.column_stack([table, weights])[rows])
    print(f"{len(rows)} words")


if __name__ == "__main__":
    main()
