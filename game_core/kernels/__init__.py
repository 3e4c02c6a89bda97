"""What compiled code is written with: the compiler's settings, bit sets, vector stores, threads."""
