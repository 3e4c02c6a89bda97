"""A position in words and as a picture."""
