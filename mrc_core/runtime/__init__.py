"""Finding a model's files, exporting it, and running it."""
