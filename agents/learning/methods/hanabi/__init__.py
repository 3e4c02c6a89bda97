"""The parts of methods that know the rules of Hanabi."""
