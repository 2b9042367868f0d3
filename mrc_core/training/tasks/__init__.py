"""`mrc benchmark`: an encoder fine-tuned and scored on KcBERT's seven tasks."""
