"""How a team of Hanabi players communicates, measured from the records of its games."""
