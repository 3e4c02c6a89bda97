"""Networks for Hanamikoji's encodings."""
