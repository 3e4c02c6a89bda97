"""Search for Hanamikoji, ISMCTS, and CFR for its small games."""
