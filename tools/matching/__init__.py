"""Training and calibrating what matches a question to its answer: the encoder and the judge."""
