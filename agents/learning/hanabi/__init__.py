"""What learning needs to know of Hanabi."""
