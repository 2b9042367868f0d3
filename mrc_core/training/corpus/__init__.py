"""Raw text as a corpus for pre-training, and a vocabulary made from it."""
