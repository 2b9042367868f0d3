"""Masked-word and next-sentence training, from raw text to a base for `mrc train`."""
