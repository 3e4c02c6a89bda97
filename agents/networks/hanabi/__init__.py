"""Networks for Hanabi's encodings."""
